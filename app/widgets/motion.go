package widgets

import (
	"time"

	"fyne.io/fyne/v2"
)

// DurationScale multiplies the length of every motion. Zero turns them off.
var DurationScale = 1.0

var runningMotions = map[*Animation]bool{}

// IsAnimating reports whether a motion is under way or a cursor is blinking.
func IsAnimating() bool {
	for _, window := range fyne.CurrentApp().Driver().AllWindows() {
		if _, typing := window.Canvas().Focused().(*entry); typing {
			return true
		}
	}
	return len(runningMotions) > 0
}

// Animation runs one animation at a time, which Finish can end early. Game state must never wait for it.
type Animation struct {
	running *fyne.Animation
	finish  func()
}

// Play finishes the running animation and starts another. frame gets a linear progress from 0 to 1, and always
// gets 1 last. If animations are disabled, it gets only 1, immediately.
func (m *Animation) Play(length time.Duration, frame func(progress float32)) {
	m.Finish()
	if length = time.Duration(DurationScale * float64(length)); length == 0 || !fyne.CurrentApp().Settings().ShowAnimations() {
		frame(1)
		return
	}
	var animation *fyne.Animation
	animation = fyne.NewAnimation(length, func(progress float32) {
		if m.running != animation {
			return
		}
		if progress >= 1 {
			m.end()
		}
		frame(progress)
	})
	animation.Curve = fyne.AnimationLinear
	m.running, m.finish = animation, func() { frame(1) }
	runningMotions[m] = true
	frame(0)
	animation.Start()
}

// Finish jumps to the last frame, and reports whether a motion was under way.
func (m *Animation) Finish() bool {
	if m.running == nil {
		return false
	}
	m.running.Stop()
	m.end()
	m.finish()
	return true
}

func (m *Animation) end() {
	m.running = nil
	delete(runningMotions, m)
}

// Ease returns the point between from and to at the given progress, starting and stopping gently.
func Ease(from, to, progress float32) float32 {
	return from + (to-from)*fyne.AnimationEaseInOut(min(max(progress, 0), 1))
}
