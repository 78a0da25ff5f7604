package session

import (
	"slices"

	"hotpotato/engine"
	"hotpotato/engine/chia"
	"hotpotato/session/api"
	"hotpotato/session/present"
)

const maxFeeReserve chia.Mojos = 1e12

func newDefaultSettings() api.Settings {
	return api.Settings{
		Reserve: engine.DefaultReserve, Window: engine.DefaultTimeout(chia.Mainnet),
		Theme: "system", Scale: 1, Motion: "normal", Volume: 0.5,
	}
}

func checkSettings(s api.Settings, presenter present.Presenter) error {
	minTimeout, maxTimeout := engine.GameTimeouts(chia.Mainnet)
	switch {
	case s.Reserve > maxFeeReserve:
		return api.RefuseField("reserve", "the fee reserve can be at most %s", presenter.FormatAmount(maxFeeReserve))
	case s.Fee > s.Reserve/4:
		return api.RefuseField("fee", "fees come out of the reserve, so the fee can be at most a quarter of it: %s", presenter.FormatAmount(s.Reserve/4))
	case s.Window < minTimeout || s.Window > maxTimeout:
		return api.RefuseField("window", "the protection window must be from %d to %d blocks", minTimeout, maxTimeout)
	case s.Unit != chia.Mojo && s.Unit != chia.XCH:
		return api.RefuseField("unit", "the unit must be mojos or XCH")
	case !slices.Contains([]string{"system", "light", "dark"}, s.Theme):
		return api.RefuseField("theme", "the theme must be system, light or dark")
	case !slices.Contains([]string{"normal", "fast", "off"}, s.Motion):
		return api.RefuseField("motion", "motion must be normal, fast or off")
	case !isInRange(s.Scale, 0.5, 3):
		return api.RefuseField("scale", "the size must be from 0.5 to 3")
	case !isInRange(s.Volume, 0, 1):
		return api.RefuseField("volume", "the volume must be from 0 to 1")
	}
	return nil
}

// isInRange is false for NaN.
func isInRange(value, minimum, maximum float32) bool { return value >= minimum && value <= maximum }
