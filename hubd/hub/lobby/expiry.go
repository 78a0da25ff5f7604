package lobby

import (
	"container/list"
	"time"

	"hotpotato/internal/shrink"
)

// MaxOffline is the capacity of an ExpiryList.
const MaxOffline = 20_000

// An ExpiryEntry records since when a player has had no connection.
type ExpiryEntry struct {
	ID    string    `json:"ID"`
	Since time.Time `json:"Since"`
}

// ExpiryList holds offline players, oldest first, so that their state can be
// bounded by age and count. The zero value is empty.
type ExpiryList struct {
	entries list.List // of ExpiryEntry, oldest first
	byID    map[string]*list.Element
}

// Add records id as offline since now, replacing any earlier entry.
func (a *ExpiryList) Add(id string, now time.Time) {
	if a.byID == nil {
		a.byID = map[string]*list.Element{}
	}
	a.Remove(id)
	a.byID[id] = a.entries.PushBack(ExpiryEntry{id, now})
}

// Remove deletes the entry of id, if there is one.
func (a *ExpiryList) Remove(id string) {
	if element := a.byID[id]; element != nil {
		a.entries.Remove(element)
		delete(a.byID, id)
	}
}

// Trim removes the entries no newer than cutoff and the oldest beyond
// MaxOffline, and calls onExpire for each.
func (a *ExpiryList) Trim(cutoff time.Time, onExpire func(id string)) {
	for a.entries.Len() > 0 {
		oldest := a.entries.Front().Value.(ExpiryEntry)
		if a.entries.Len() <= MaxOffline && oldest.Since.After(cutoff) {
			return
		}
		a.Remove(oldest.ID)
		onExpire(oldest.ID)
	}
}

// Shrink frees the map capacity of removed entries.
func (a *ExpiryList) Shrink() { shrink.Map(&a.byID) }

func (a *ExpiryList) listEntries() (all []ExpiryEntry) {
	for element := a.entries.Front(); element != nil; element = element.Next() {
		all = append(all, element.Value.(ExpiryEntry))
	}
	return all
}
