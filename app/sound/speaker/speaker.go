// Package speaker plays cues on the computer's audio device. Without one it stays silent.
package speaker

import (
	"bytes"
	"context"
	"encoding/binary"
	"slices"
	"time"

	"github.com/ebitengine/oto/v3"

	"hotpotato/app/sound"
)

// suspendDelay outlasts every cue. The device is then suspended, since it would mix silence for ever.
const suspendDelay = 3 * time.Second

type request struct {
	cue    sound.Cue
	volume float32
}

// A Speaker takes cues from any goroutine. A process can run only one.
type Speaker struct{ requests chan request }

// New returns a speaker, which is silent until it is run.
func New() *Speaker { return &Speaker{make(chan request, 4)} }

// Play queues cue without blocking, and drops it if the queue is full.
func (s *Speaker) Play(cue sound.Cue, volume float32) {
	select {
	case s.requests <- request{cue, volume}:
	default:
	}
}

// Run plays cues until ctx ends or the device fails. It opens the device for the first of them.
func (s *Speaker) Run(ctx context.Context) {
	var (
		device       *oto.Context
		playing      []*oto.Player // held, or they would be collected in mid-sound
		suspendTimer <-chan time.Time
	)
	for {
		select {
		case <-ctx.Done():
			return
		case <-suspendTimer:
			playing = nil
			_ = device.Suspend() // Resume reports a device that has failed
		case r := <-s.requests:
			if device == nil {
				device = openDevice(ctx)
			}
			if device == nil || device.Resume() != nil {
				return
			}
			playing = append(slices.DeleteFunc(playing, func(p *oto.Player) bool { return !p.IsPlaying() }), r.start(device))
			suspendTimer = time.After(suspendDelay)
		}
	}
}

func openDevice(ctx context.Context) *oto.Context {
	silenceDriverErrors()
	device, ready, err := oto.NewContext(&oto.NewContextOptions{SampleRate: sound.SampleRate, ChannelCount: 1, Format: oto.FormatFloat32LE})
	if err != nil {
		return nil
	}
	select {
	case <-ready:
		if device.Err() != nil { // a missing device is reported only here
			return nil
		}
		return device
	case <-ctx.Done():
		return nil
	}
}

func (r request) start(device *oto.Context) *oto.Player {
	samples, _ := binary.Append(nil, binary.LittleEndian, r.cue.Samples()) // floats have a fixed size
	player := device.NewPlayer(bytes.NewReader(samples))
	player.SetVolume(float64(r.volume))
	player.Play()
	return player
}
