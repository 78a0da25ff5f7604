// Package binding binds the window to a api.Player. It mirrors the player's objects on the main goroutine,
// calls the watchers of each kind that changes, and sends actions without blocking the window.
package binding

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"fyne.io/fyne/v2"

	"hotpotato/app/sound"
	"hotpotato/internal/crash"
	"hotpotato/session/api"
)

// Tab names one of the window's tabs.
type Tab string

// The tabs.
const (
	WalletTab  Tab = "Wallet"
	HubTab     Tab = "Hub"
	GameTab    Tab = "Game"
	HistoryTab Tab = "History"
	LogTab     Tab = "Log"
)

// Frame is the interface through which a tab controls the window.
type Frame interface {
	Window() fyne.Window
	Canvas() fyne.Canvas
	// OpenTab brings a tab to the front.
	OpenTab(Tab)
	// IsShowing reports whether a tab is in front.
	IsShowing(Tab) bool
	// MarkUnread marks a tab, unless it is in front.
	MarkUnread(Tab)
	// ShowError shows an error that belongs to no field. A nil error hides the previous one.
	ShowError(error)
	// PlaySound plays a cue at the player's volume.
	PlaySound(sound.Cue)
	// EnterPractice switches the window to the practice player, and stops this client.
	EnterPractice()
	// ProfileDir is the directory of the main profile, in practice too.
	ProfileDir() string
	// ChooseBackup asks for a backup of the main profile. Restoring it stops this client.
	ChooseBackup()
}

// Client is the window's handle on a player. It belongs to the main goroutine.
type Client struct {
	Frame
	// Objects is the player's state as of the latest update.
	Objects *api.Cache
	// IsLiveUpdate is false during the snapshot update and during a change of selection, and always in the client of
	// an unselected table. Watchers must then not animate or mark anything unread.
	IsLiveUpdate bool

	*shared
	sessionID string
	watchers  []watcher
	ctx       context.Context
	stop      context.CancelFunc
}

// shared is the state that the root client has in common with the clients of its tables.
type shared struct {
	player   api.Player
	dispatch func(func())
	ready    bool
	onReady  []func()
	lastDone <-chan struct{}
	workers  crash.Group

	root     *Client
	tables   map[string]*Client // by session id
	selected string
	isNews   bool

	noticesHeld bool
}

type watcher struct {
	kinds []api.Kind
	draw  func()
}

// New returns a client that is not yet listening. dispatch queues a call for the main goroutine.
func New(player api.Player, frame Frame, dispatch func(func())) *Client {
	c := &Client{Frame: frame, Objects: &api.Cache{}}
	c.shared = &shared{player: player, dispatch: dispatch, root: c, tables: map[string]*Client{}, isNews: true}
	c.ctx, c.stop = context.WithCancel(context.Background())
	return c
}

// Watch calls draw after the first update, and once after each that changes any of the kinds
// or the settings, which hold the unit of every amount.
func (c *Client) Watch(draw func(), kinds ...api.Kind) {
	c.watchers = append(c.watchers, watcher{append(kinds, api.KindSettings), draw})
}

// WatchIn is Watch for a draw that affects only tab. It skips draw while tab is hidden, and calls it when tab
// is opened.
func (c *Client) WatchIn(tab Tab, draw func(), kinds ...api.Kind) {
	c.Watch(func() {
		if c.IsShowing(tab) {
			draw()
		}
	}, append(kinds, tab.openedKind())...)
}

// openedKind is the pseudo-kind that changes when the tab comes to the front.
func (tab Tab) openedKind() api.Kind { return api.Kind("opened " + tab) }

// NotifyTabOpened calls the WatchIn watchers of tab. The Frame calls it after opening tab.
func (c *Client) NotifyTabOpened(tab Tab) { c.notifyAll(tab.openedKind()) }

// Start applies the player's snapshot, and then applies each update in the background.
func (c *Client) Start() {
	subscription := c.player.Subscribe()
	if first, err := subscription.Next(c.ctx); err == nil {
		c.apply(first)
	}
	c.ready = true
	for _, call := range c.onReady {
		call()
	}
	c.workers.Go(func() {
		defer subscription.Close()
		for c.ctx.Err() == nil {
			update, err := subscription.Next(c.ctx)
			if err != nil {
				return
			}
			// Waiting for each update to be drawn lets the player merge those that come meanwhile.
			drawn := make(chan struct{})
			c.post(func() {
				defer close(drawn)
				c.apply(update)
			})
			select {
			case <-drawn:
			case <-c.ctx.Done():
			}
		}
	})
}

// Stop cancels the client's background work, and waits for the queued actions to complete. It does not close
// the player.
func (c *Client) Stop() {
	c.stop()
	c.workers.Wait()
}

func (c *Client) post(call func()) {
	if c.ctx.Err() != nil {
		return
	}
	c.dispatch(func() {
		if c.ctx.Err() == nil {
			call()
		}
	})
}

func (c *Client) apply(update api.Update) {
	c.Objects.Apply(update)
	c.stopClearedTables(update.Snapshot)
	// The tables go first, so that one can call HoldNotices before the root draws a notice.
	for _, client := range c.listClients() {
		changed := map[api.Kind]bool{}
		for _, patch := range update.Patches {
			changed[patch.Kind] = changed[patch.Kind] || client.isAffectedBy(patch.Key)
		}
		client.notify(!update.Snapshot, func(kind api.Kind) bool { return update.Snapshot || changed[kind] })
	}
}

// listClients returns the clients of the tables, and then the root.
func (c *Client) listClients() []*Client {
	return append(slices.Collect(maps.Values(c.tables)), c.root)
}

// isAffectedBy is false if c is a table's client, and key names an object of another table.
func (c *Client) isAffectedBy(key api.Key) bool {
	isPerTable := key.Kind == api.KindDashboard || key.Kind == api.KindTable || key.Kind == api.KindBetweenHands
	return !isPerTable || c.sessionID == "" || c.sessionID == key.ID
}

// notify calls each watcher of a kind for which hasChanged is true.
func (c *Client) notify(isNews bool, hasChanged func(api.Kind) bool) {
	defer c.setNews(c.isNews)
	c.setNews(isNews)
	for _, w := range c.watchers {
		if slices.ContainsFunc(w.kinds, hasChanged) {
			w.draw()
		}
	}
}

func (c *Client) notifyAll(changed api.Kind) {
	for _, client := range c.listClients() {
		client.notify(c.isNews, func(kind api.Kind) bool { return kind == changed })
	}
}

func (c *Client) setNews(isNews bool) {
	c.isNews, c.root.IsLiveUpdate = isNews, isNews
	for sessionID, table := range c.tables {
		table.IsLiveUpdate = isNews && sessionID == c.selected
	}
}

// Do queues action, and shows the error if it fails.
func (c *Client) Do(action api.Action) { c.DoThen(action, c.ShowError) }

// DoThen queues action after the earlier ones, and calls done with its result on the main goroutine. A stale
// action gives a nil error, because a newer state is about to arrive. If the wallet is locked, it first asks for
// the passphrase.
func (c *Client) DoThen(action api.Action, done func(error)) {
	previous, finished := c.lastDone, make(chan struct{})
	c.lastDone = finished
	c.Go(func(ctx context.Context) error {
		defer close(finished)
		if previous != nil {
			<-previous
		}
		if err := c.player.Do(context.WithoutCancel(ctx), action); !api.IsStale(err) {
			return err
		}
		return nil
	}, c.retryAfterUnlock(action, done))
}

// Go runs slow work in the background, and then done on the main goroutine.
func (c *Client) Go(work func(context.Context) error, done func(error)) {
	c.workers.Go(func() {
		if err := work(c.ctx); !errors.Is(err, api.ErrClosed) {
			c.post(func() { done(err) })
		}
	})
}

// After calls back on the main goroutine once the delay has passed.
func (c *Client) After(delay time.Duration, call func()) {
	time.AfterFunc(delay, func() { c.post(call) })
}

// History gives access to the stored hands. Its methods block, so call them inside Client.Go.
func (c *Client) History() api.History { return c.player }

// ChangeSettings applies change to a copy of the settings, and stores the result.
func (c *Client) ChangeSettings(change func(*api.Settings)) {
	settings := Get[api.Settings](c)
	change(&settings)
	c.Do(api.SetSettings{Settings: settings})
}

// StoreUIState stores value under name in the profile. An empty value deletes name.
func (c *Client) StoreUIState(name, value string) {
	// A write error is reported by the alarm banner, through Safety.StorageError.
	c.DoThen(api.SetUI{Name: name, Value: value}, func(error) {})
}

// LoadUIState returns the value that Remember stored under name, or "".
func (c *Client) LoadUIState(name string) string {
	kept, _ := api.Find[api.UI](c.Objects, name)
	return kept.Value
}

// Get returns the newest object of type T, or the zero value.
func Get[T api.Object](c *Client) T {
	object, _ := api.Get[T](c.Objects)
	return object
}
