// Package game is the Game tab: the strip of tables and, for the selected one, its dashboard, its hand with
// the action bar, and the sidebar.
package game

import (
	"cmp"
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"

	"hotpotato/app/binding"
	"hotpotato/app/widgets"
	"hotpotato/session/api"
)

const selectedTableKey = "window.table"

// tab has one tableView for each session at a table, and shows the selected one. Each keeps its own
// widgets, so unsent input stays with its table.
type tab struct {
	client *binding.Client
	tables []*tableView // by TableNumber
	strip  *strip
	holder *fyne.Container
	empty  fyne.CanvasObject
}

// New builds the tab.
func New(c *binding.Client) fyne.CanvasObject {
	t := &tab{client: c, strip: newStrip(c)}
	t.empty = widgets.EmptyState("No game yet", "The table appears here once you have an opponent.",
		widgets.NewButton("Find an opponent", func() { c.OpenTab(binding.HubTab) }).Filled().WithKey(fyne.KeyReturn))
	t.holder = container.NewStack(t.empty)
	c.Watch(t.syncTables, api.KindDashboard)
	c.Watch(t.showSelected, binding.KindSelection)
	c.Watch(t.strip.refresh, api.KindNotice, api.KindChoice)
	c.WhenReady(func() {
		if selected := t.findTable(c.SelectedTable()); selected != nil {
			selected.bar.reopenCompose()
		}
	})
	return widgets.Column(0, t.strip.box, widgets.Grow(t.holder))
}

func (t *tab) findTable(sessionID string) *tableView {
	for _, table := range t.tables {
		if table.client.SessionID() == sessionID {
			return table
		}
	}
	return nil
}

// syncTables gives each Dashboard a tableView, and keeps a table selected while there is one.
func (t *tab) syncTables() {
	c := t.client
	var tables []*tableView
	var added, selectedSuccessor string
	dashboards, selected := api.All[api.Dashboard](c.Objects), t.findTable(c.SelectedTable())
	slices.SortStableFunc(dashboards, func(a, b api.Dashboard) int { return cmp.Compare(a.TableNumber, b.TableNumber) })
	for _, dashboard := range dashboards {
		table := t.findTable(dashboard.Session)
		if table == nil {
			added = dashboard.Session
			c.NewTableClient(added, func(tableClient *binding.Client) { table = newTableView(tableClient, t) })
			if selected != nil && selected.TableNumber == dashboard.TableNumber {
				selectedSuccessor = added
			}
		}
		tables = append(tables, table)
	}
	if slices.Equal(tables, t.tables) {
		return
	}
	for _, table := range t.tables {
		if !slices.Contains(tables, table) {
			table.deactivate()
		}
	}
	t.tables = tables
	t.strip.setTables(tables)

	switch isNewSession := added != "" && c.IsLiveUpdate; {
	case isNewSession && !t.isPlaying():
		c.SelectTable(cmp.Or(selectedSuccessor, added))
		c.OpenTab(binding.GameTab)
	case isNewSession:
		c.MarkUnread(binding.GameTab)
	case t.findTable(c.SelectedTable()) == nil:
		c.SelectTable(t.chooseDefaultTable())
	}
}

// isPlaying reports whether the next input may be meant for the selected table, which a new session
// must then not replace.
func (t *tab) isPlaying() bool {
	c := t.client
	selected := t.findTable(c.SelectedTable())
	return selected != nil && selected.Receipt == nil && (c.IsShowing(binding.GameTab) || c.Canvas().Overlays().Top() != nil)
}

// chooseDefaultTable returns the session id that was selected before a restart, or else the newest.
func (t *tab) chooseDefaultTable() string {
	if stored := t.client.LoadUIState(selectedTableKey); t.findTable(stored) != nil {
		return stored
	}
	return binding.Get[api.Dashboard](t.client).Session
}

func (t *tab) showSelected() {
	c, content := t.client, t.empty
	if selected := t.findTable(c.SelectedTable()); selected != nil {
		content = selected.box
	}
	if content == t.holder.Objects[0] {
		return
	}
	if c.LoadUIState(selectedTableKey) != c.SelectedTable() {
		c.StoreUIState(selectedTableKey, c.SelectedTable())
	}
	widgets.Replace(t.holder, content)
	widgets.GuardAllInput(content)
	t.strip.refresh()
}
