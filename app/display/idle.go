package display

import (
	"runtime"
	"sync"
	"time"

	"fyne.io/fyne/v2"
	"github.com/go-gl/glfw/v3.3/glfw"

	"hotpotato/app/widgets"
)

const (
	// maxIdleWait is the longest that Fyne's own queued work, such as the tray's, is kept waiting.
	maxIdleWait = time.Second
	// activePeriod follows each event, and covers the frame that shows its effect.
	activePeriod = 300 * time.Millisecond
)

// EnableIdleSleep makes Fyne's loop block while there are no events. By default it wakes 60 times a second,
// which can cost over 1% of a core. Use dispatch in place of fyne.Do: it also wakes the loop.
func EnableIdleSleep() (dispatch func(func())) {
	if runtime.GOOS != "linux" { // it has been tried nowhere else
		return fyne.Do
	}
	s := &idleWaiter{}
	// Only an animation is called on every iteration of the loop and never after it ends. fyne.Do defers the
	// wait until that iteration has painted.
	ticker := fyne.NewAnimation(time.Hour, func(float32) { fyne.Do(s.waitForEvents) })
	ticker.RepeatCount = fyne.AnimationRepeatForever
	ticker.Start()
	return func(call func()) {
		fyne.Do(call)
		s.wake()
	}
}

type idleWaiter struct {
	mu          sync.Mutex
	isWaiting   bool
	lastEventAt time.Time
}

func (s *idleWaiter) wake() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.lastEventAt = time.Now(); s.isWaiting {
		glfw.PostEmptyEvent()
	}
}

func (s *idleWaiter) waitForEvents() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if time.Since(s.lastEventAt) < activePeriod || widgets.IsAnimating() {
		return
	}
	s.isWaiting = true
	s.mu.Unlock()
	began := time.Now()
	glfw.WaitEventsTimeout(maxIdleWait.Seconds())
	s.mu.Lock()
	if s.isWaiting = false; time.Since(began) < maxIdleWait {
		s.lastEventAt = time.Now()
	}
}
