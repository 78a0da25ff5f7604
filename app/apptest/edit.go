package apptest

import (
	"context"
	"slices"

	"hotpotato/session/api"
)

// editedPlayer passes every object that its subscribers receive through edit.
type editedPlayer struct {
	api.Player
	edit func(api.Object) api.Object
}

func (p *editedPlayer) Subscribe(kinds ...api.Kind) api.Subscription {
	return editedSubscription{p.Player.Subscribe(kinds...), p.edit}
}

type editedSubscription struct {
	api.Subscription
	edit func(api.Object) api.Object
}

func (s editedSubscription) Next(ctx context.Context) (api.Update, error) {
	update, err := s.Subscription.Next(ctx)
	update.Patches = slices.Clone(update.Patches)
	for i, patch := range update.Patches {
		if patch.Object != nil {
			update.Patches[i].Object = s.edit(patch.Object)
		}
	}
	return update, err
}
