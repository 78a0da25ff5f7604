package api

import (
	"cmp"
	"context"
	"slices"
)

// A Cache is a front end's copy of the objects it watches. It is not safe for concurrent use.
// The zero Mirror is empty, and can be fed with Apply.
type Cache struct {
	source Subscription
	kinds  map[Kind]map[string]mirrored
	added  uint64
}

type mirrored struct {
	object Object
	order  uint64
}

// Watch subscribes to the given kinds, or to all, and mirrors them as Next or Wait is called.
func Watch(player Player, kinds ...Kind) *Cache {
	return &Cache{source: player.Subscribe(kinds...)}
}

// Close ends the subscription that Watch made.
func (m *Cache) Close() { m.source.Close() }

// Apply brings the mirror up to date.
func (m *Cache) Apply(update Update) {
	if update.Snapshot || m.kinds == nil {
		m.kinds = map[Kind]map[string]mirrored{}
	}
	for _, patch := range update.Patches {
		objects := m.kinds[patch.Kind]
		if patch.Op == OpRemove {
			delete(objects, patch.ID)
			continue
		}
		if objects == nil {
			objects = map[string]mirrored{}
			m.kinds[patch.Kind] = objects
		}
		entry, known := objects[patch.ID]
		if !known {
			m.added++
			entry.order = m.added
		}
		entry.object = patch.Object
		objects[patch.ID] = entry
	}
}

// Next waits for one update, applies it and returns it.
func (m *Cache) Next(ctx context.Context) (Update, error) {
	update, err := m.source.Next(ctx)
	if err == nil {
		m.Apply(update)
	}
	return update, err
}

// Wait applies updates until done reports true. It first takes in whatever is ready, so done
// never sees a state from before an action that has returned.
func (m *Cache) Wait(ctx context.Context, done func() bool) error {
	now, cancel := context.WithCancel(ctx)
	cancel()
	if update, err := m.Next(now); err == nil && update.Snapshot {
		_, _ = m.Next(now) // an error only means that nothing was ready
	}
	for !done() {
		if _, err := m.Next(ctx); err != nil {
			return err
		}
	}
	return nil
}

// Get returns the newest object of a kind, such as Get[Wallet](m).
func Get[T Object](m *Cache) (T, bool) {
	var zero T
	var newest mirrored
	for _, entry := range m.kinds[zero.Key().Kind] {
		if entry.order > newest.order {
			newest = entry
		}
	}
	object, ok := newest.object.(T)
	return object, ok
}

// Find returns an object by its id.
func Find[T Object](m *Cache, id string) (T, bool) {
	var zero T
	object, ok := m.kinds[zero.Key().Kind][id].object.(T)
	return object, ok
}

// All returns the objects of a kind, oldest first.
func All[T Object](m *Cache) []T {
	var zero T
	var entries []mirrored
	for _, entry := range m.kinds[zero.Key().Kind] {
		entries = append(entries, entry)
	}
	slices.SortFunc(entries, func(a, b mirrored) int { return cmp.Compare(a.order, b.order) })
	objects := make([]T, len(entries))
	for i, entry := range entries {
		objects[i] = entry.object.(T)
	}
	return objects
}

// Await waits for an object that match accepts, and returns the oldest. A nil match takes any.
func Await[T Object](ctx context.Context, m *Cache, match func(T) bool) (T, error) {
	var found T
	err := m.Wait(ctx, func() bool {
		for _, object := range All[T](m) {
			if match == nil || match(object) {
				found = object
				return true
			}
		}
		return false
	})
	return found, err
}

// Current gives the newest object of a kind, as it is now. It is the zero object if
// there is none, or if the player has stopped.
func Current[T Object](player Player) (object T) {
	m := Watch(player, object.Key().Kind)
	defer m.Close()
	_, _ = m.Next(context.Background()) // the snapshot is always ready
	object, _ = Get[T](m)
	return object
}
