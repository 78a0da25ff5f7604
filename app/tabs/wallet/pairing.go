package wallet

import (
	"fyne.io/fyne/v2"

	"hotpotato/app/binding"
	"hotpotato/app/theme"
	"hotpotato/app/widgets"
	"hotpotato/session/api"
)

// newPairing shows the URI that a wallet pairs by, as a QR code and as text, while there is one.
func newPairing(c *binding.Client) fyne.CanvasObject {
	code, text := newQRCode(), widgets.NewParagraph(theme.Code.WithColor(theme.Muted), "")
	box := widgets.Row(20, code, widgets.Grow(widgets.Middle(widgets.Column(12, text, widgets.Row(0, widgets.NewCopyButton(func() string { return code.text }))))))
	box.Hide()
	c.WatchIn(binding.WalletTab, func() {
		uri := binding.Get[api.Wallet](c).PairingURI
		code.setText(uri)
		text.Set(uri)
		widgets.SetVisible(box, uri != "")
	}, api.KindWallet)
	return box
}
