package present

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"hotpotato/games"
	"hotpotato/session/api"
	"hotpotato/session/table"
)

// BuildSessionRecord returns the session's row in the history.
func BuildSessionRecord(s *table.Session) api.SessionRecord {
	record := api.SessionRecord{
		Session: s.ID, Started: s.Started, Peer: s.Peer, Network: s.Network.Name, PlayMoney: !s.Network.IsRealMoney(),
		Receipt: api.Receipt{BuyIn: s.Terms.MyBuyIn, PayoutPuzzleHash: s.Payout},
	}
	if receipt := buildReceipt(s); receipt != nil {
		record.Receipt = *receipt
	}
	return record
}

// SummarizeGame returns the text by which a search finds a finished game: its title, and what the
// player was shown.
func (p Presenter) SummarizeGame(play games.PlayerGame) string {
	game, err := p.Catalog.Find(play.Hand.Terms.Game)
	if err != nil {
		return ""
	}
	fields := game.HistoryFields(play)
	words := []string{game.Info().Title}
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		if value := fields[name]; value != nil {
			words = append(words, strings.Trim(fmt.Sprint(value), "[]"))
		}
	}
	return strings.Join(words, " ")
}
