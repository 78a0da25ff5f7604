package app

import "hotpotato/app/binding"

// IsUnread reports whether a tab's label carries its mark.
func (w *Window) IsUnread(tab binding.Tab) bool { return w.frame.labels[tab].unread }
