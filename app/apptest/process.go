package apptest

import (
	"slices"
	"sync"

	"fyne.io/fyne/v2"

	"hotpotato/app/sound"
)

// A Process is a client as its desktop sees it, in the respects that Fyne's test driver ignores.
type Process struct {
	fyne.App
	// Ended says that the client has asked to quit, and Hidden that its window is off the screen.
	Ended, Hidden bool
	// Tray is its menu in the tray, if it has one.
	Tray *fyne.Menu
	// Raise puts the window in front of all others, and Lower behind, which is where it starts.
	Raise, Lower func()
	// Heard is every sound that it has made.
	Heard []sound.Cue

	windows []*fakeWindow

	mu       sync.Mutex
	notified []fyne.Notification
}

// SendNotification implements fyne.App.
func (p *Process) SendNotification(notification *fyne.Notification) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.notified = append(p.notified, *notification)
}

// Notified is every notification that it has sent.
func (p *Process) Notified() []fyne.Notification {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.notified)
}

// Lifecycle implements fyne.App.
func (p *Process) Lifecycle() fyne.Lifecycle { return fakeLifecycle{p.App.Lifecycle(), p} }

type fakeLifecycle struct {
	fyne.Lifecycle
	process *Process
}

func (f fakeLifecycle) SetOnEnteredForeground(call func()) { f.process.Raise = call }
func (f fakeLifecycle) SetOnExitedForeground(call func())  { f.process.Lower = call }

// Quit implements fyne.App.
func (p *Process) Quit() { p.Ended = true }

// NewWindow implements fyne.App.
func (p *Process) NewWindow(title string) fyne.Window {
	window := &fakeWindow{Window: p.App.NewWindow(title), process: p}
	p.windows = append(p.windows, window)
	return window
}

// ClickClose is the close button in the window's title bar.
func (p *Process) ClickClose() { p.windows[0].intercept() }

// CloseAll is Cmd-Q on macOS.
func (p *Process) CloseAll() {
	for _, window := range p.windows {
		window.intercept()
	}
}

// Driver implements fyne.App.
func (p *Process) Driver() fyne.Driver { return fakeDriver{p.App.Driver(), p} }

type fakeDriver struct {
	fyne.Driver
	process *Process
}

func (d fakeDriver) AllWindows() (all []fyne.Window) {
	for _, window := range d.process.windows {
		all = append(all, window)
	}
	return all
}

// SetSystemTrayMenu implements desktop.App. Like Fyne's, it adds a hidden window that quits.
func (p *Process) SetSystemTrayMenu(menu *fyne.Menu) {
	p.Tray = menu
	p.windows = append(p.windows, &fakeWindow{process: p, intercept: p.Quit})
}

// SetSystemTrayIcon implements desktop.App.
func (*Process) SetSystemTrayIcon(fyne.Resource) {}

// SetSystemTrayWindow implements desktop.App.
func (*Process) SetSystemTrayWindow(fyne.Window) {}

type fakeWindow struct {
	fyne.Window
	process   *Process
	intercept func()
}

func (m *fakeWindow) Show()                         { m.process.Hidden = false }
func (m *fakeWindow) Hide()                         { m.process.Hidden = true }
func (m *fakeWindow) SetCloseIntercept(call func()) { m.intercept = call }
