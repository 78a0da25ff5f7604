package hubwire

import (
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
)

var aliases = map[string]string{
	"  Zoë \t\n 猫 ":                "Zoë 猫",
	"a\u202eb\u2066c\x00\x1b\xff":  "abc",
	"\u200d \u200b":                "",
	"👩\u200d🌾":                     "👩\u200d🌾",
	strings.Repeat("é", 40):        strings.Repeat("é", 32),
	strings.Repeat("a", 31) + " b": strings.Repeat("a", 31),
}

func TestCleanAlias(t *testing.T) {
	for input, sanitized := range aliases {
		require.Equal(t, sanitized, CleanAlias(input))
	}
}

func TestTermsAtTheirLimits(t *testing.T) {
	for _, terms := range []Terms{{1, MaxAmount, MinTimeout, MaxTimeout}, {5, 6, 0, 0}} {
		parsed, err := terms.Text().Parse()
		require.NoError(t, err)
		require.Equal(t, terms, parsed)
	}
	for _, amount := range []string{"", "0", "07", "+7", " 7", "1000000000000000001"} {
		_, err := TermsText{ChallengerAmount: "1", TargetAmount: amount}.Parse()
		require.ErrorContains(t, err, "the opponent's buy-in", amount)
	}
	for _, blocks := range []string{"0", "2", "31", "4294967299"} {
		_, err := TermsText{"1", "1", "", blocks}.Parse()
		require.ErrorContains(t, err, "the unroll timeout", blocks)
	}
}

func TestEmptyValuesAreEncodedExplicitly(t *testing.T) {
	require.JSONEq(t, `{"type":"alias_result","alias":null}`, string(LobbyMessage{Type: AliasResult}.Encode()))
	require.JSONEq(t, `{"type":"challenge_resolved","challenge_id":null,"accepted":false}`,
		string(LobbyMessage{Type: ChallengeResolved}.Encode()))
	require.JSONEq(t, `{"type":"hub_update","players":[]}`, string(LobbyMessage{Type: PlayerList, Players: []Player{}}.Encode()))
	require.Equal(t, "du4:busyfu10:session_idu1:su4:typeu8:identifye", string(GameMessage{Type: Identify, Token: "s"}.Encode()))
}

func TestAWrongTypeIsNamed(t *testing.T) {
	r, err := DecodeLobbyRequest([]byte(`{"target_amount":5,"type":"challenge"}`))
	require.EqualError(t, err, "field target_amount has the wrong type")
	require.Equal(t, Challenge, r.Type)
	_, err = DecodeGameMessage([]byte("du4:busyi1eu4:typeu8:identifye"))
	require.EqualError(t, err, "field busy has the wrong type")
}

func TestOversizedInputIsRefused(t *testing.T) {
	_, err := DecodeLobbyMessage([]byte(`{"players":[` + strings.Repeat("{},", 1<<20) + `{}]}`))
	require.ErrorContains(t, err, "more than 50000 players")
	_, _, err = SplitAddressed(append(AddressedHeader("p"), make([]byte, MaxPayloadBytes+1)...))
	require.ErrorIs(t, err, ErrPayloadTooLarge)
	_, err = DecodeGameMessage(GameMessage{Type: Error, Error: strings.Repeat("x", MaxControlBytes)}.Encode())
	require.ErrorContains(t, err, "longer than")
}

func FuzzCleanAlias(f *testing.F) {
	for input := range aliases {
		f.Add(input)
	}
	f.Fuzz(func(t *testing.T, input string) {
		sanitized := CleanAlias(input)
		require.Equal(t, sanitized, CleanAlias(sanitized))
		require.LessOrEqual(t, utf8.RuneCountInString(sanitized), MaxAliasLength)
		require.False(t, strings.ContainsFunc(sanitized, func(r rune) bool { return unicode.In(r, unicode.Cc, unicode.Bidi_Control) }))
	})
}

func FuzzLobbyFrame(f *testing.F) {
	f.Add(LobbyRequest{Type: Challenge, TargetID: "p", TermsText: Terms{1, 2, 3, 4}.Text()}.Encode())
	f.Add(LobbyMessage{Type: PlayerChanges, Players: []Player{{ID: "p"}}, Removed: []string{"q"}}.Encode())
	f.Fuzz(func(t *testing.T, frame []byte) {
		if r, err := DecodeLobbyRequest(frame); err == nil {
			again, err := DecodeLobbyRequest(r.Encode())
			require.NoError(t, err)
			require.Equal(t, r, again)
			if terms, err := r.Parse(); err == nil {
				require.Equal(t, r.TermsText, terms.Text())
			}
		}
		if m, err := DecodeLobbyMessage(frame); err == nil {
			again, err := DecodeLobbyMessage(m.Encode())
			require.NoError(t, err)
			require.Equal(t, m.Type, again.Type)
		}
	})
}

func FuzzGameFrame(f *testing.F) {
	f.Add(GameMessage{Type: Advisory, PeerID: "p", Terms: Terms{1, 2, 3, 4}.Text()}.Encode())
	f.Add(append(RelayedHeader("p", "ann"), "payload"...))
	f.Add([]byte("\xff\xff\xff\xffx"))
	f.Fuzz(func(t *testing.T, frame []byte) {
		if m, err := DecodeGameMessage(frame); err == nil {
			again, err := DecodeGameMessage(m.Encode())
			require.NoError(t, err)
			require.Equal(t, m.textFields(), again.textFields())
		}
		if to, payload, err := SplitAddressed(frame); err == nil {
			require.Equal(t, frame, slices.Concat(AddressedHeader(string(to)), payload))
		}
		if from, alias, payload, err := SplitRelayed(frame); err == nil {
			require.Equal(t, frame, slices.Concat(RelayedHeader(string(from), string(alias)), payload))
		}
	})
}
