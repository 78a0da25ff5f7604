package oracle

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// timeoutSigns is the sign of the player's net after each ending that is a timeout.
var timeoutSigns = map[string]int64{"timed_out_waiting_for_our_move": -1, "attempt_to_move_failed": -1, "opponent_timed_out": 1}

func spacepokerNet(line []byte, stake int64) (int64, error) {
	var hand struct {
		Mine, Theirs, Board []string
		MyBoost             bool  `json:"my_boost"`
		TheirBoost          bool  `json:"their_boost"`
		Matched             int64 `json:",string"`
		Folded, End         string
		RulesVersion        int   `json:"rules_version"`
		Ante                int64 `json:",string"`
		Events              []bettingEvent
	}
	if err := json.Unmarshal(line, &hand); err != nil {
		return 0, err
	}
	if hand.Matched <= 0 || hand.Matched > stake {
		return 0, errors.New("what was matched is not within the stake")
	}
	if hand.RulesVersion >= 2 {
		if err := checkRaiseCap(hand.Events, hand.Ante, stake); err != nil {
			return 0, err
		}
		switch sign := timeoutSigns[hand.End]; {
		case sign != 0 && hand.Mine == nil: // before the deal
			return sign * hand.Ante, nil
		case sign != 0 && hand.Theirs == nil: // as for a fold
			return sign * hand.Matched, nil
		}
	}
	switch {
	case hand.Theirs == nil && hand.Folded == "me":
		return -hand.Matched, nil
	case hand.Theirs == nil && hand.Folded == "them":
		return hand.Matched, nil
	case len(hand.Mine) != 2 || len(hand.Theirs) != 2 || len(hand.Board) != 5:
		return 0, errors.New("there is neither a fold nor a full showdown")
	}
	// Whoever has seen both hands is paid by the cards, so a concession with the better one is caught.
	lead := CompareSpace(slices.Concat(hand.Mine, hand.Board), hand.MyBoost, slices.Concat(hand.Theirs, hand.Board), hand.TheirBoost)
	return hand.Matched * int64(lead), nil
}

// A bettingEvent is an event of a hand's log. The Amount of a bet or raise is the player's total in the round.
type bettingEvent struct {
	Kind, Round string
	Amount      int64 `json:",string"`
}

// checkRaiseCap checks that a round's fourth raise, if there is one, is all-in.
func checkRaiseCap(events []bettingEvent, ante, stake int64) error {
	raiseCounts, totals := map[string]int{}, map[string]int64{}
	for _, event := range events {
		if event.Kind != "bet" && event.Kind != "raise" {
			continue
		}
		totals[event.Round] = event.Amount
		paid := ante
		for _, total := range totals {
			paid += total
		}
		if event.Kind == "raise" {
			raiseCounts[event.Round]++
		}
		if count := raiseCounts[event.Round]; count > 3 && paid != stake {
			return fmt.Errorf("raise %d of the %s round brings the player to %d, not all-in at %d", count, event.Round, paid, stake)
		}
	}
	return nil
}

// CompareSpace returns 1, 0 or -1 as the best five of a beat, tie or lose to the best five of b at
// Space Poker. Cards are named like A, T and 7.
func CompareSpace(a []string, aBoost bool, b []string, bBoost bool) int {
	return slices.Compare(bestOf(nil, a, spaceValue(aBoost)), bestOf(nil, b, spaceValue(bBoost)))
}

// spaceValue values five cards by their category, the boost, and then their ranks.
func spaceValue(boosted bool) func([]string) []int {
	boost := map[bool]int{true: 1}[boosted]
	return func(five []string) []int {
		var copies [13]int
		var ranks []int
		for _, card := range five {
			rank := strings.Index("23456789TJQKA", card)
			ranks = append(ranks, rank)
			copies[rank]++
		}
		slices.SortFunc(ranks, func(a, b int) int { return cmp.Or(copies[b]-copies[a], b-a) })
		most, different := copies[ranks[0]], len(slices.Compact(slices.Clone(ranks)))
		bestFirst := []bool{
			most == 5,
			most == 4,
			different == 5 && ranks[0]-ranks[4] == 4,
			different == 2,
			most == 3,
			different == 3,
			different == 4,
			true,
		}
		return append([]int{-slices.Index(bestFirst, true), boost}, ranks...)
	}
}
