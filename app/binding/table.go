package binding

import (
	"context"
	"strings"

	"hotpotato/session/api"
)

// KindSelection is no kind of object: a watcher that lists it is called when SelectTable changes
// the selected table.
const KindSelection api.Kind = "selection"

// draftPrefix starts the name of every UI object that belongs to one table.
const draftPrefix = "table."

// NewTableClient returns a client for the table of sessionID. Its watchers skip the updates of other
// tables, its drafts are its own, and it stops when the table is cleared. setUp registers the
// watchers, which are then called once.
func (c *Client) NewTableClient(sessionID string, setUp func(*Client)) {
	table := &Client{Frame: c.Frame, Objects: c.Objects, shared: c.shared, sessionID: sessionID}
	table.ctx, table.stop = context.WithCancel(c.ctx)
	c.tables[sessionID] = table
	setUp(table)
	table.notify(false, func(api.Kind) bool { return true })
}

// SessionID is the session of a table's client, and is empty for any other.
func (c *Client) SessionID() string { return c.sessionID }

// SelectedTable is the session id of the table that the Game tab shows. It is empty with no table.
func (c *Client) SelectedTable() string { return c.selected }

// IsSelected reports whether the objects of sessionID belong on screen: it is the selected table's,
// or has no table.
func (c *Client) IsSelected(sessionID string) bool {
	_, hasTable := api.Find[api.Dashboard](c.Objects, sessionID)
	return !hasTable || sessionID == c.selected
}

// SelectTable makes the Game tab show the table of sessionID. Watchers see News as false.
func (c *Client) SelectTable(sessionID string) {
	if sessionID == c.selected {
		return
	}
	affected := []*Client{c.tables[c.selected], c.tables[sessionID], c.root}
	c.selected = sessionID
	for _, client := range affected {
		if client != nil {
			client.notify(false, func(kind api.Kind) bool { return kind == KindSelection })
		}
	}
}

// stopClearedTables stops the client of each table that no longer has a Dashboard, and deletes the
// drafts of all such tables.
func (c *Client) stopClearedTables(isSnapshot bool) {
	tableCount := len(c.tables)
	for sessionID, table := range c.tables {
		if _, exists := api.Find[api.Dashboard](c.Objects, sessionID); !exists {
			table.stop()
			delete(c.tables, sessionID)
		}
	}
	if !isSnapshot && len(c.tables) == tableCount {
		return
	}
	for _, stored := range api.All[api.UI](c.Objects) {
		suffix, isDraft := strings.CutPrefix(stored.Name, draftPrefix)
		sessionID, _, _ := strings.Cut(suffix, ".")
		if _, exists := api.Find[api.Dashboard](c.Objects, sessionID); isDraft && !exists {
			c.StoreUIState(stored.Name, "")
		}
	}
}

// StoreDraft is Remember for a value that belongs to the client's table, if it has one.
func (c *Client) StoreDraft(name, value string) {
	if c.sessionID != "" && c.LoadUIState(name) != "" {
		c.StoreUIState(name, "")
	}
	c.StoreUIState(c.qualifyDraftName(name), value)
}

// LoadDraft returns what StoreDraft stored. A profile from before there were several tables has
// the draft under name alone, until StoreDraft replaces it.
func (c *Client) LoadDraft(name string) string {
	if value := c.LoadUIState(c.qualifyDraftName(name)); value != "" {
		return value
	}
	return c.LoadUIState(name)
}

func (c *Client) qualifyDraftName(name string) string {
	if c.sessionID == "" {
		return name
	}
	return draftPrefix + c.sessionID + "." + name
}
