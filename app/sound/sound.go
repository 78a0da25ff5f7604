// Package sound names the client's sounds and synthesises them. Package speaker plays them.
package sound

import (
	"math"
	"math/rand/v2"
)

// SampleRate is the number of samples in a second.
const SampleRate = 44100

// A Cue is one sound.
type Cue string

// The cues. Only Alarm is meant to startle.
const (
	Deal      Cue = "deal"
	Chip      Cue = "chip"
	Turn      Cue = "turn"
	Win       Cue = "win"
	Challenge Cue = "challenge"
	Alarm     Cue = "alarm"
)

// A tone is a decaying sine wave or, if frequency is 0, a burst of noise. Times are in seconds.
type tone struct{ start, duration, frequency, amplitude float64 }

var cueTones = map[Cue][]tone{
	Deal:      {{0, 0.07, 0, 0.3}, {0.07, 0.07, 0, 0.24}, {0.14, 0.09, 0, 0.2}},
	Chip:      {{0, 0.04, 2600, 0.18}, {0.05, 0.06, 3100, 0.14}},
	Turn:      {{0.15, 0.35, 784, 0.22}}, // late, so that it follows a deal or a chip
	Win:       {{0, 0.3, 523, 0.18}, {0.09, 0.3, 659, 0.18}, {0.18, 0.3, 784, 0.18}, {0.27, 0.6, 1047, 0.2}},
	Challenge: {{0, 0.4, 587, 0.3}, {0.16, 0.6, 880, 0.3}},
	Alarm:     {{0, 0.25, 988, 0.55}, {0.2, 0.25, 698, 0.55}, {0.5, 0.25, 988, 0.55}, {0.7, 0.4, 698, 0.55}},
}

// Samples renders the cue in mono, between -1 and 1.
func (c Cue) Samples() []float32 {
	var samples []float32
	for _, s := range cueTones[c] {
		start, count := int(s.start*SampleRate), int(s.duration*SampleRate)
		samples = append(samples, make([]float32, max(0, start+count-len(samples)))...)
		var noise float64
		for i := range count {
			t := float64(i) / SampleRate
			phase := 2 * math.Pi * s.frequency * t
			wave := 0.8*math.Sin(phase) + 0.2*math.Sin(2*phase)
			if s.frequency == 0 {
				noise += 0.4 * (2*rand.Float64() - 1 - noise) // smoothed, from a hiss to a swish
				wave = noise
			}
			samples[start+i] += float32(s.amplitude * s.envelope(t) * wave)
		}
	}
	return samples
}

// envelope starts and ends at zero, since a jump in level is heard as a click.
func (s tone) envelope(t float64) float64 {
	const attack = 0.004
	left := 1 - t/s.duration
	return min(1, t/attack) * left * left * left
}
