package bus_test

import (
	"context"
	"maps"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"hotpotato/session/api"
	"hotpotato/session/bus"
)

// However seldom a subscriber reads, its patches are well formed and bring it to what was published.
func TestASlowReaderCatchesUp(t *testing.T) {
	cancelledCtx, cancel := context.WithCancel(t.Context())
	cancel()
	rapid.Check(t, func(t *rapid.T) {
		b := bus.New()
		b.Put(api.UI{Name: "a", Value: "first"})
		subscription := b.Subscribe([]api.Kind{api.KindUI})
		staged, seen := map[string]string{"a": "first"}, map[string]string{}
		published := maps.Clone(staged)
		name, value := rapid.SampledFrom([]string{"a", "b", "c"}), rapid.SampledFrom([]string{"x", "y"})
		t.Repeat(map[string]func(*rapid.T){
			"put": func(t *rapid.T) {
				ui := api.UI{Name: name.Draw(t, "name"), Value: value.Draw(t, "value")}
				b.Put(ui)
				b.Put(api.Notice{ID: ui.Name})
				staged[ui.Name] = ui.Value
			},
			"replace": func(t *rapid.T) {
				ui := api.UI{Name: name.Draw(t, "name"), Value: "sole"}
				b.Replace(api.KindUI, []api.Object{ui})
				staged = map[string]string{ui.Name: ui.Value}
			},
			"publish": func(*rapid.T) {
				b.Publish()
				published = maps.Clone(staged)
			},
			"read": func(t *rapid.T) {
				for update, err := subscription.Next(cancelledCtx); err == nil; update, err = subscription.Next(cancelledCtx) {
					for _, patch := range update.Patches {
						_, known := seen[patch.ID]
						require.Equal(t, patch.Op != api.OpAdd, known)
						if delete(seen, patch.ID); patch.Op != api.OpRemove {
							seen[patch.ID] = patch.Object.(api.UI).Value
						}
					}
				}
				require.Equal(t, published, seen)
			},
		})
	})
}

func TestAClosedBusIsReadToItsEnd(t *testing.T) {
	b := bus.New()
	subscription := b.Subscribe(api.Kinds)
	b.Close(api.ErrClosed)
	update, err := subscription.Next(t.Context())
	require.NoError(t, err)
	require.True(t, update.Snapshot)
	_, err = subscription.Next(t.Context())
	require.ErrorIs(t, err, api.ErrClosed)
}
