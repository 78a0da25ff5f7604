package app

import (
	"fmt"
	"time"

	"fyne.io/fyne/v2"

	"hotpotato/session/api"
)

const (
	windowSizeKey = "window.size"
	// resizeDebounce is the delay between a resize and storing the size.
	resizeDebounce = 300 * time.Millisecond
)

// The window's minimum size, and its size on the first launch.
var (
	MinSize     = fyne.NewSize(800, 600)
	DefaultSize = fyne.NewSize(1100, 750)
)

// resizeObserver is a layout that calls onResize for each new size, since fyne.Window has no resize event.
type resizeObserver struct {
	size     fyne.Size
	onResize func()
}

func (*resizeObserver) MinSize([]fyne.CanvasObject) fyne.Size { return MinSize }

func (g *resizeObserver) Layout(_ []fyne.CanvasObject, size fyne.Size) {
	if size != g.size {
		g.size = size
		g.onResize()
	}
}

func (w *Window) restoreSize() {
	var size fyne.Size
	if _, err := fmt.Sscan(w.frame.client.LoadUIState(windowSizeKey), &size.Width, &size.Height); err == nil {
		w.size = size.Max(MinSize)
		w.Resize(w.size)
	}
}

func (w *Window) scheduleSizeStore() {
	if w.sizeStorePending {
		return
	}
	w.sizeStorePending = true
	time.AfterFunc(resizeDebounce, func() {
		w.post(func() {
			w.sizeStorePending = false
			if size, player := w.Canvas().Size(), w.mainPlayer; size != w.size && player != nil {
				w.size = size
				// A write error is reported by the alarm banner, through Safety.StorageError.
				w.workers.Go(func() {
					_ = player.Do(w.ctx, api.SetUI{Name: windowSizeKey, Value: fmt.Sprint(size.Width, size.Height)})
				})
			}
		})
	})
}
