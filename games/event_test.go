package games_test

import (
	"encoding"
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"

	"hotpotato/games"
	"hotpotato/games/cards"
)

func TestEventSurvivesJSON(t *testing.T) {
	event := games.Event{
		Kind: games.EventShow, Who: games.Us, Text: "text", Amount: 40, Round: "flop", Boost: true,
		Cards: []cards.Card{{Rank: cards.Ace, Suit: cards.Spades}, {Rank: 10}},
		Given: []cards.Card{{Rank: 2, Suit: cards.Clubs}},
		Word:  "CRANE", Clue: games.Clue{0, 1, 2, 0, 0},
	}
	encoded, err := json.Marshal(event)
	require.NoError(t, err)
	require.JSONEq(t, `{"kind":"show","who":"us","text":"text","amount":"40","round":"flop","boost":true,
		"cards":["As","T"],"given":["2c"],"word":"CRANE","clue":"01200"}`, string(encoded))
	var decoded games.Event
	require.NoError(t, json.Unmarshal(encoded, &decoded))
	require.Equal(t, event, decoded)
}

func FuzzEventValuesRoundTrip(f *testing.F) {
	for _, seed := range []string{"As", "T", "Ax", "1s", "", "01200", "0/"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, value := range []interface {
			encoding.TextMarshaler
			encoding.TextUnmarshaler
		}{new(cards.Card), new(games.Clue)} {
			if value.UnmarshalText([]byte(text)) == nil {
				encoded, err := value.MarshalText()
				require.NoError(t, err)
				require.Equal(t, text, string(encoded))
			}
		}
	})
}
