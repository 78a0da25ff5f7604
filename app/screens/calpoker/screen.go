// Package calpoker is the California Poker table.
package calpoker

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"

	"hotpotato/app/binding"
	"hotpotato/app/table"
	"hotpotato/app/widgets"
	"hotpotato/games/calpoker"
	"hotpotato/games/cards"
	"hotpotato/session/api"
)

// Registration is the game's entry among the screens.
var Registration = table.Registration{New: newScreen, Card: toFace}

const (
	rowLength = 8
	draftKey  = "calpoker.draft"

	dealDuration  = 300 * time.Millisecond
	slideDuration = 460 * time.Millisecond
)

// draft is what the player has done with their cards and not yet sent. It survives a restart.
type draft struct {
	Order  []calpoker.Card `json:"Order"`
	Chosen []calpoker.Card `json:"Chosen"`
}

type screen struct {
	client *binding.Client
	scene  table.Scene
	view   calpoker.View
	draft

	felt        *widgets.Drawing
	controls    fyne.CanvasObject
	give        *widgets.Button
	dragHandles [rowLength]*dragHandle

	hovered      *dragHandle
	dealing      widgets.Animation
	dealProgress float32 // how far the cards have spread from the middle
	dragState
}

func newScreen(c *binding.Client) table.Screen {
	s := &screen{client: c}
	s.felt = widgets.NewDrawing(0, 0, s.draw)
	s.felt.Design = fyne.NewSize(table.Width, table.Height)
	s.give = widgets.NewButton("", s.submitChoice).Filled().WithKey(fyne.KeyReturn)
	s.controls = container.NewStack(widgets.Hotkey(s.handleKey), widgets.Centered(widgets.Sized(300, 0, s.give)))
	for slot := range s.dragHandles {
		s.dragHandles[slot] = newDragHandle(s, slot)
	}
	return s
}

func (s *screen) Table() fyne.CanvasObject    { return s.felt }
func (s *screen) Controls() fyne.CanvasObject { return s.controls }

func (s *screen) RevealTime(hand api.Hand) time.Duration {
	if hand.View.(calpoker.View).Phase != calpoker.Showdown {
		return 0
	}
	return showdownDuration
}

func (s *screen) Show(scene table.Scene) {
	before := s.view.Mine.Dealt
	s.scene, s.view = scene, scene.View.(calpoker.View)
	if !slices.Equal(before, s.view.Mine.Dealt) {
		s.loadDraft()
	}
	s.redraw()
}

// loadDraft starts a draft for a new deal, or restores the one saved for it.
func (s *screen) loadDraft() {
	s.sliding.Finish()
	s.dragState, s.draft = dragState{}, draft{}
	err := json.Unmarshal([]byte(s.client.LoadDraft(draftKey)), &s.draft)
	if err != nil || !slices.Equal(slices.Sorted(slices.Values(s.Order)), s.view.Mine.Dealt) {
		s.draft = draft{Order: slices.Clone(s.view.Mine.Dealt)}
	}
	s.dealing.Play(dealDuration, func(progress float32) {
		s.dealProgress = progress
		s.felt.Refresh()
	})
	if !s.client.IsLiveUpdate || !s.isChoosing() {
		s.dealing.Finish()
	}
}

func (s *screen) isChoosing() bool { return s.view.Phase == calpoker.Choosing }

func (s *screen) redraw() {
	s.give.SetEnabled(s.isChoosing() && len(s.Chosen) == calpoker.GiveSize)
	s.give.SetLabel(s.giveLabel())
	widgets.SetVisible(s.give, s.isChoosing())
	s.felt.Refresh()
}

func (s *screen) giveLabel() string {
	switch missing := calpoker.GiveSize - len(s.Chosen); {
	case missing == 0:
		return fmt.Sprintf("Give these %d away", calpoker.GiveSize)
	case missing < 0:
		return fmt.Sprintf("Put %d back", -missing)
	case missing == calpoker.GiveSize:
		return fmt.Sprintf("Pick %d cards", missing)
	default:
		return fmt.Sprintf("Pick %d more", missing)
	}
}

func (s *screen) handleKey(key fyne.KeyName) bool {
	number, err := strconv.Atoi(string(key))
	if err != nil || number < 1 || number > rowLength {
		return false
	}
	s.toggleCard(number - 1)
	return true
}

func (s *screen) toggleCard(slot int) {
	if !s.isChoosing() {
		return
	}
	s.dealing.Finish()
	card := s.Order[slot]
	if at := slices.Index(s.Chosen, card); at >= 0 {
		s.Chosen = slices.Delete(s.Chosen, at, at+1)
	} else {
		s.Chosen = append(s.Chosen, card)
	}
	s.saveDraft()
	s.redraw()
}

func (s *screen) saveDraft() {
	kept, _ := json.Marshal(s.draft) // cards always have a text form
	s.client.StoreDraft(draftKey, string(kept))
}

func (s *screen) submitChoice() {
	s.client.Do(api.Play{State: s.scene.State, Action: calpoker.Give(s.Chosen)})
}

var suits = map[cards.Suit]table.Suit{
	cards.Spades:   table.Spades,
	cards.Hearts:   table.Hearts,
	cards.Diamonds: table.Diamonds,
	cards.Clubs:    table.Clubs,
}

func face(card calpoker.Card) table.Face { return toFace(card.Value()) }

func toFace(card cards.Card) table.Face {
	return table.Face{Rank: card.Rank.Face(), Suit: suits[card.Suit]}
}
