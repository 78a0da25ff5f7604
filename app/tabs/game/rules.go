package game

import (
	"cmp"
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"

	"hotpotato/app/theme"
	"hotpotato/app/widgets"
	"hotpotato/games"
	"hotpotato/games/catalog"
)

var commonKeys = games.Section{Heading: "At every table", Text: "F1 shows these rules, and Page Up and Page Down scroll them. " +
	"F2 keeps dealing. F3 lists the coins. F4 cashes out, after the hand if one is under way. F6 goes on chain. " +
	"F10 shows the next table that awaits you. Any key ends an animation."}

// rulesPanel shows the current game's rules in the sidebar. It opens automatically on the first hand of each
// game.
type rulesPanel struct {
	*tableView
	box      fyne.CanvasObject
	scroll   *container.Scroll
	sections *fyne.Container
	show     func(bool)

	game           string // whose rules are loaded
	autoOpened     map[string]bool
	autoOpenedHand int // the hand for which they opened by themselves
}

func newRulesPanel(t *tableView, show func(bool)) *rulesPanel {
	r := &rulesPanel{tableView: t, sections: widgets.Column(6), show: show, autoOpened: map[string]bool{}}
	r.scroll = container.NewVScroll(widgets.Pad(16, 14, r.sections))
	r.box = container.NewStack(widgets.Hotkey(r.handlePageKey), r.scroll)
	r.box.Hide()
	return r
}

func (r *rulesPanel) handlePageKey(key fyne.KeyName) bool {
	direction, turns := map[fyne.KeyName]float32{fyne.KeyPageUp: 1, fyne.KeyPageDown: -1}[key]
	if turns {
		r.scroll.Scrolled(&fyne.ScrollEvent{Scrolled: fyne.NewDelta(0, direction*0.8*r.scroll.Size().Height)})
	}
	return turns
}

func (r *rulesPanel) draw() {
	if r.box.Visible() {
		r.load()
	}
	seen := "rules.seen." + r.hand.Game
	switch {
	case r.autoOpenedHand != 0 && (r.hand.Number != r.autoOpenedHand || r.hand.Outcome != nil || r.hand.OnChain):
		r.show(false)
	case r.isSelected() && r.hand.ActionRequired && !r.hand.OnChain && !r.autoOpened[seen] && r.client.LoadUIState(seen) == "":
		r.autoOpened[seen] = true
		r.client.StoreUIState(seen, "yes")
		r.show(true)
		r.autoOpenedHand = r.hand.Number
	}
}

// load shows the rules of the game on offer, if one is, so that they can be read before saying yes.
func (r *rulesPanel) load() {
	name := r.hand.Game
	if r.between != nil {
		if offered := cmp.Or(r.between.RemoteProposal, r.between.LocalProposal); offered != nil {
			name = offered.Game
		}
	}
	game, err := catalog.Standard().Find(name)
	if err != nil {
		game = catalog.Standard()[0]
	}
	about := game.Info()
	if about.Name == r.game {
		return
	}
	r.game = about.Name
	parts := []fyne.CanvasObject{widgets.NewLabel(theme.Heading, about.Title)}
	for _, section := range append(slices.Clip(about.Rules), commonKeys) {
		parts = append(parts, widgets.Pad(0, 3, widgets.Column(2,
			widgets.NewLabel(theme.Caption.Bold(), section.Heading), widgets.NewParagraph(theme.Caption.WithColor(theme.Text), section.Text))))
	}
	widgets.Replace(r.sections, parts...)
	r.scroll.ScrollToTop()
}
