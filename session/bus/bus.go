// Package bus keeps the objects that a player has published, and turns changes to them into
// patches for its subscribers.
package bus

import (
	"cmp"
	"context"
	"reflect"
	"slices"
	"sync"

	"hotpotato/session/api"
)

// A Bus belongs to one goroutine. Its subscriptions may be used from any.
type Bus struct {
	objects     map[api.Kind]map[string]entry
	insertCount uint64
	staged      []api.Patch
	subscribers []*subscription
}

type entry struct {
	object      api.Object
	insertIndex uint64
}

// New returns an empty bus.
func New() *Bus {
	b := &Bus{objects: map[api.Kind]map[string]entry{}}
	for _, kind := range api.Kinds {
		b.objects[kind] = map[string]entry{}
	}
	return b
}

// Put adds or updates object. It stages no patch if an equal object is stored.
func (b *Bus) Put(object api.Object) {
	key := object.Key()
	op := api.OpUpdate
	stored, known := b.objects[key.Kind][key.ID]
	if !known {
		b.insertCount++
		op, stored.insertIndex = api.OpAdd, b.insertCount
	} else if reflect.DeepEqual(stored.object, object) {
		return
	}
	stored.object = object
	b.objects[key.Kind][key.ID] = stored
	b.staged = append(b.staged, api.Patch{Op: op, Key: key, Object: object})
}

// Remove deletes the object with key, if there is one.
func (b *Bus) Remove(key api.Key) {
	if _, known := b.objects[key.Kind][key.ID]; known {
		delete(b.objects[key.Kind], key.ID)
		b.staged = append(b.staged, api.Patch{Op: api.OpRemove, Key: key})
	}
}

// Replace makes objects the only ones of this kind.
func (b *Bus) Replace(kind api.Kind, objects []api.Object) {
	for _, object := range objects {
		b.Put(object)
	}
	if len(b.objects[kind]) == len(objects) {
		return
	}
	keep := make(map[string]bool, len(objects))
	for _, object := range objects {
		keep[object.Key().ID] = true
	}
	for id := range b.objects[kind] {
		if !keep[id] {
			b.Remove(api.Key{Kind: kind, ID: id})
		}
	}
}

// Publish delivers every change since the last call to the subscribers, as one
// batch.
func (b *Bus) Publish() {
	if len(b.staged) == 0 {
		return
	}
	b.subscribers = slices.DeleteFunc(b.subscribers, func(s *subscription) bool { return !s.enqueue(b.staged) })
	clear(b.staged)
	b.staged = b.staged[:0]
}

// HasSubscriber reports whether anyone subscribes to a kind.
func (b *Bus) HasSubscriber(kind api.Kind) bool {
	return slices.ContainsFunc(b.subscribers, func(s *subscription) bool { return slices.Contains(s.kinds, kind) })
}

// Subscribe publishes the staged patches, then starts a subscription to kinds
// with a snapshot.
func (b *Bus) Subscribe(kinds []api.Kind) api.Subscription {
	b.Publish()
	var entries []entry
	for kind, objects := range b.objects {
		if slices.Contains(kinds, kind) {
			for _, stored := range objects {
				entries = append(entries, stored)
			}
		}
	}
	slices.SortFunc(entries, func(x, y entry) int { return cmp.Compare(x.insertIndex, y.insertIndex) })
	s := newSubscription(kinds)
	s.snapshot = &api.Update{Snapshot: true, Patches: make([]api.Patch, len(entries))}
	for i, stored := range entries {
		s.snapshot.Patches[i] = api.Patch{Op: api.OpAdd, Key: stored.object.Key(), Object: stored.object}
	}
	b.subscribers = append(b.subscribers, s)
	return s
}

// Close ends every subscription with err, once it has been read to the end.
func (b *Bus) Close(err error) {
	for _, s := range b.subscribers {
		s.closeWithError(err)
	}
}

// NewClosedSubscription returns a subscription whose Next returns only err.
func NewClosedSubscription(err error) api.Subscription {
	s := newSubscription(nil)
	s.closeWithError(err)
	return s
}

// A subscription holds at most one patch for each object, so an idle reader costs bounded memory.
type subscription struct {
	kinds []api.Kind
	wake  chan struct{}

	mu           sync.Mutex
	snapshot     *api.Update
	pending      map[api.Key]queuedPatch
	arrivalCount uint64
	err          error
}

type queuedPatch struct {
	api.Patch
	arrivalIndex uint64
}

func newSubscription(kinds []api.Kind) *subscription {
	return &subscription{kinds: slices.Clone(kinds), wake: make(chan struct{}, 1), pending: map[api.Key]queuedPatch{}}
}

func (s *subscription) enqueue(patches []api.Patch) (open bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.err != nil {
		return false
	}
	for _, patch := range patches {
		if slices.Contains(s.kinds, patch.Kind) {
			s.merge(patch)
		}
	}
	if len(s.pending) > 0 {
		s.signal()
	}
	return true
}

func (s *subscription) merge(patch api.Patch) {
	earlier, waiting := s.pending[patch.Key]
	switch {
	case !waiting:
		s.arrivalCount++
		earlier.arrivalIndex = s.arrivalCount
	case earlier.Op == api.OpAdd && patch.Op == api.OpRemove:
		delete(s.pending, patch.Key)
		return
	case earlier.Op == api.OpAdd:
		patch.Op = api.OpAdd
	case earlier.Op == api.OpRemove:
		patch.Op = api.OpUpdate
	}
	s.pending[patch.Key] = queuedPatch{patch, earlier.arrivalIndex}
}

func (s *subscription) signal() {
	select {
	case s.wake <- struct{}{}:
	default:
	}
}

func (s *subscription) Next(ctx context.Context) (api.Update, error) {
	for {
		if update, ready, err := s.takeUpdate(); ready {
			return update, err
		}
		select {
		case <-s.wake:
		case <-ctx.Done():
			return api.Update{}, ctx.Err()
		}
	}
}

func (s *subscription) takeUpdate() (_ api.Update, ready bool, _ error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if snapshot := s.snapshot; snapshot != nil {
		s.snapshot = nil
		return *snapshot, true, nil
	}
	if len(s.pending) == 0 {
		return api.Update{}, s.err != nil, s.err
	}
	patches := make([]api.Patch, 0, len(s.pending))
	for _, waiting := range s.pending {
		patches = append(patches, waiting.Patch)
	}
	slices.SortFunc(patches, func(x, y api.Patch) int {
		return cmp.Compare(s.pending[x.Key].arrivalIndex, s.pending[y.Key].arrivalIndex)
	})
	clear(s.pending)
	return api.Update{Patches: patches}, true, nil
}

func (s *subscription) Close() { s.closeWithError(api.ErrClosed) }

func (s *subscription) closeWithError(err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.err == nil {
		s.err = err
	}
	s.signal()
}
