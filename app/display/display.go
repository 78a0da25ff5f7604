// Package display works around Fyne's desktop driver, which panics with no display, runs with no window if
// OpenGL is missing, and polls while idle.
package display

import (
	"errors"
	"reflect"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver"
	"github.com/go-gl/glfw/v3.3/glfw"
)

// Connect initialises GLFW. Call it on the main goroutine, before creating a window.
func Connect() (err error) {
	defer func() {
		if recover() != nil {
			err = errors.New("there is no display to open a window on; playd plays without one")
		}
	}()
	if err := glfw.Init(); err != nil {
		return err
	}
	glfw.GetMonitors() // Init only logs a missing display, and the next call panics
	return nil
}

// Show puts a window on the screen.
func Show(window fyne.Window) (err error) {
	window.Show()
	if native, ok := window.(driver.NativeWindow); ok {
		native.RunNative(func(handle any) {
			if reflect.ValueOf(handle).IsZero() {
				err = errors.New("cannot open a window: it needs a graphics driver with OpenGL 2.1")
			}
		})
	}
	return err
}
