package binding

import (
	"fyne.io/fyne/v2"

	"hotpotato/app/widgets"
	"hotpotato/session/api"
)

const kindNoticeHold api.Kind = "notice hold"

// NewNoticeBanner returns a banner that shows the oldest notice of a queue until it is dismissed. It
// skips those of the tables that are not selected.
func (c *Client) NewNoticeBanner(queue api.Queue) fyne.CanvasObject {
	var shown api.Notice
	banner := widgets.NewBanner(func() { c.Do(api.Dismiss{Notice: shown.ID}) })
	c.Watch(func() {
		if c.noticesHeld {
			return
		}
		shown = api.Notice{}
		for _, notice := range api.All[api.Notice](c.Objects) {
			if notice.Queue == queue && c.IsSelected(notice.SessionID) {
				shown = notice
				break
			}
		}
		banner.Set(shown.Title, shown.Text, shown.Alarm)
	}, api.KindNotice, api.KindDashboard, KindSelection, kindNoticeHold)
	return banner.Box
}

// HoldNotices freezes the notice banners while held is true, since a notice could disclose a result that is
// still being revealed.
func (c *Client) HoldNotices(held bool) {
	c.noticesHeld = held
	c.notifyAll(kindNoticeHold)
}

// ConfirmKey accepts a dialog. It is a function key, since a dialog can open while the player is typing.
const ConfirmKey = fyne.KeyF5

// NewChoiceButtons returns a choice's buttons: no is on Escape, and yes is on yesKey and shows the stake or
// buy-in that it commits.
func (c *Client) NewChoiceButtons(choice api.Choice, yesKey fyne.KeyName) (no, yes *widgets.Button) {
	for _, option := range choice.Options {
		button := widgets.NewButton(option.Label, func() { c.Do(api.Answer{Choice: choice.ID, Option: option.ID}) })
		if option.ID == api.Yes {
			yes = button.Filled().WithKey(yesKey)
		} else {
			no = button.WithKey(fyne.KeyEscape)
		}
	}
	switch {
	case choice.Hand != nil:
		yes.WithDetail("for " + c.FormatAmount(choice.Hand.Stake))
	case choice.Session != nil:
		yes.WithDetail("with " + c.FormatAmount(choice.Session.MyBuyIn))
	}
	return no, yes
}
