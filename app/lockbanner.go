package app

import (
	"slices"

	"fyne.io/fyne/v2"

	"hotpotato/app/binding"
	"hotpotato/app/widgets"
	"hotpotato/session/api"
)

// newLockBanner offers to unlock the wallet while something that the player has already asked for waits on it.
func newLockBanner(c *binding.Client) fyne.CanvasObject {
	banner := widgets.NewBanner(nil, widgets.NewButton("Unlock", func() { c.AskToUnlock(func(bool) {}) }).Small().Filled())
	c.Watch(func() {
		if waiter := findUnlockWaiter(c); waiter == "" {
			banner.Set("", "", false)
		} else {
			banner.Set("Your wallet is locked", waiter+" is waiting for your passphrase.", false)
		}
	}, api.KindKeyring, api.KindWallet, api.KindDashboard)
	return banner.Box
}

// findUnlockWaiter names what is waiting for the passphrase, or returns "".
func findUnlockWaiter(c *binding.Client) string {
	awaitsRematch := func(d api.Dashboard) bool { return d.Rematch != nil && d.Rematch.IsRequested }
	switch keyring := binding.Get[api.Keyring](c); {
	case keyring.Unlocked:
	case binding.Get[api.Wallet](c).NeedsPassphrase:
		return "A buy-in or a fee top-up"
	case slices.ContainsFunc(api.All[api.Dashboard](c.Objects), awaitsRematch):
		return "A rematch"
	case keyring.Scan != nil && keyring.Scan.State == api.ScanWaiting:
		return "The search for money left in earlier sessions"
	}
	return ""
}
