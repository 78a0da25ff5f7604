package apptest

import "fyne.io/fyne/v2"

// A Film holds the animations that start after Desktop.Film, which would otherwise jump to their end.
type Film struct {
	fyne.Driver
	running []*fyne.Animation
}

// Film makes animations wait for Play, for the rest of the test.
func (d *Desktop) Film() *Film {
	film := &Film{Driver: d.program.Driver()}
	fyne.SetCurrentApp(steppedApp{d.program, film})
	return film
}

// StartAnimation implements fyne.Driver.
func (f *Film) StartAnimation(animation *fyne.Animation) { f.running = append(f.running, animation) }

// Play runs the waiting animations to their end, and calls onFrame at every frame before the last.
func (f *Film) Play(onFrame func()) {
	const frames = 30
	running := f.running
	f.running = nil
	for frame := 1; frame <= frames; frame++ {
		onFrame()
		for _, animation := range running {
			animation.Tick(float32(frame) / frames)
		}
	}
}

type steppedApp struct {
	fyne.App
	film *Film
}

func (f steppedApp) Driver() fyne.Driver { return f.film }
