package main

import (
	"image"
	"slices"
	"sync"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"

	"hotpotato/app/display"
)

// A loop wraps Fyne's main loop, which has no callback for a finished frame.
type loop struct {
	program  fyne.App
	dispatch func(func())
	onTick   func()
}

func newLoop(program fyne.App) *loop {
	l := &loop{program: program, dispatch: display.EnableIdleSleep(), onTick: func() {}}
	fyne.NewAnimation(time.Hour, func(float32) { l.onTick() }).Start()
	return l
}

// afterNextFrame calls painted once the next frame is on screen. A 1×1 raster detects the start of painting,
// and the loop's next callback marks the end.
func (l *loop) afterNextFrame(screen fyne.Canvas, painted func()) {
	content, holder := screen.Content().(*fyne.Container), container.NewWithoutLayout()
	finish := sync.OnceFunc(func() {
		painted()
		content.Objects = slices.DeleteFunc(content.Objects, func(o fyne.CanvasObject) bool { return o == holder })
	})
	probe := canvas.NewRaster(func(int, int) image.Image {
		l.onTick = finish
		l.dispatch(finish)
		return image.NewNRGBA(image.Rect(0, 0, 1, 1))
	})
	probe.Resize(fyne.NewSize(1, 1))
	holder.Add(probe)
	content.Objects = append(content.Objects, holder)
	screen.Refresh(probe)
}
