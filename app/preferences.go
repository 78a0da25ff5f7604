package app

import (
	"context"

	"hotpotato/app/binding"
	"hotpotato/app/settings"
	"hotpotato/engine/chia"
	"hotpotato/session/api"
)

const initializedKey = "window.introduced"

// initializeSettings sets the unit to XCH the first time that the window opens a profile. The default, for
// scripts, is mojos.
func (f *frame) initializeSettings() {
	if f.client.LoadUIState(initializedKey) == "" && f.player == f.window.mainPlayer {
		f.client.ChangeSettings(func(s *api.Settings) { s.Unit = chia.XCH })
		f.client.StoreUIState(initializedKey, "yes")
	}
}

// applySettings applies the theme, scale and animation speed.
func (f *frame) applySettings() {
	if err := settings.Apply(f.window.fyneApp, binding.Get[api.Settings](f.client)); err != nil {
		f.ShowError(err)
	}
}

// A practicePlayer is the player in practice, whose settings are a copy of those of mainPlayer.
type practicePlayer struct {
	api.Player
	mainPlayer api.Player
}

// Do stores new settings in mainPlayer first, so that practice never shows a setting, such as a loss limit,
// that does not apply to real money.
func (p practicePlayer) Do(ctx context.Context, action api.Action) error {
	if _, isSettings := action.(api.SetSettings); isSettings {
		if err := p.mainPlayer.Do(ctx, action); err != nil {
			return err
		}
	}
	return p.Player.Do(ctx, action)
}

func copySettings(ctx context.Context, to, from api.Player) error {
	return to.Do(ctx, api.SetSettings{Settings: api.Current[api.Settings](from)})
}
