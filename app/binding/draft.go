package binding

import (
	"encoding/json"

	"hotpotato/app/widgets"
)

// A Draft is a form's unsent input. It is stored in the profile.
type Draft struct {
	client *Client
	name   string
	values map[string]string
}

// NewFormDraft starts an empty draft, which replaces any of the same name.
func (c *Client) NewFormDraft(name string) *Draft { return &Draft{c, name, map[string]string{}} }

// LoadFormDraft returns the draft stored under name, or an empty one.
func (c *Client) LoadFormDraft(name string) *Draft {
	var values map[string]string
	if json.Unmarshal([]byte(c.LoadDraft(name)), &values) != nil || values == nil {
		return c.NewFormDraft(name)
	}
	return &Draft{c, name, values}
}

// Get returns a value, or "".
func (d *Draft) Get(key string) string { return d.values[key] }

// Set stores value under key.
func (d *Draft) Set(key, value string) {
	if old, known := d.values[key]; !known || old != value {
		d.values[key] = value
		kept, _ := json.Marshal(d.values) // strings always have a JSON form
		d.client.StoreDraft(d.name, string(kept))
	}
}

// Bind fills a field from the draft, and from then on the draft from the field. Call it once the
// field has its starting text and its OnChange.
func (d *Draft) Bind(key string, field *widgets.Field) {
	if text, known := d.values[key]; known {
		field.SetText(text)
	}
	changed := field.OnChange
	field.OnChange = func() {
		changed()
		d.Set(key, field.Text())
	}
}

// Discard deletes the stored draft.
func (d *Draft) Discard() { d.client.StoreDraft(d.name, "") }

// PersistField stores the text of a permanent field under name, and restores it after a restart.
func (c *Client) PersistField(name string, field *widgets.Field) {
	c.WhenReady(func() { c.LoadFormDraft(name).Bind("text", field) })
}

// WhenReady calls back once the player's first state has been drawn.
func (c *Client) WhenReady(call func()) {
	if c.ready {
		call()
	} else {
		c.onReady = append(c.onReady, call)
	}
}
