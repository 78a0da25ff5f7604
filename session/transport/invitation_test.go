package transport

import (
	"testing"

	"github.com/stretchr/testify/require"

	"hotpotato/internal/bencodex"
)

var testProposal = Proposal{
	ID: "c0ffee", Alias: "Zoë", ProposerAmount: 1e18, ResponderAmount: 1,
	ChannelTimeout: 15, UnrollTimeout: 4608, Protocol: "hotpotato/1", Network: "mainnet",
}

func TestDecode(t *testing.T) {
	window := Reject{ID: "c0ffee", Reason: UnrollTimeoutTooShort, MinUnrollTimeout: 192}
	for payload, expected := range map[string]any{
		string(testProposal.Encode()): testProposal,
		string(window.Encode()):       window,
		// Another client's, with none of our additions.
		"du15:proposer_amountu1:5u16:responder_amountu1:7u4:typeu16:session_proposale": Proposal{ProposerAmount: 5, ResponderAmount: 7},
		"du4:typeu14:session_rejecte":                    Reject{Reason: Declined},
		string(Reject{Reason: "visit my site"}.Encode()): Reject{Reason: Declined},
	} {
		require.False(t, IsFrame([]byte(payload)))
		actual, err := Decode([]byte(payload))
		require.NoError(t, err)
		require.Equal(t, expected, actual)
	}
	for _, payload := range []string{"", "le", "du4:typeu4:chate", string(Reject{ID: string(make([]byte, maxInvitationSize))}.Encode())} {
		_, err := Decode([]byte(payload))
		require.ErrorContains(t, err, "the peer's message")
	}
}

func TestBadTermsNameTheField(t *testing.T) {
	for _, field := range []string{"proposer_amount", "responder_amount", "channel_timeout", "unroll_timeout"} {
		for _, value := range []any{"", "0", "07", "-1", "+1", "1.5", "1000000000000000001", true} {
			dict, err := bencodex.Decode(testProposal.Encode())
			require.NoError(t, err)
			dict.(bencodex.Dict)[field] = value
			payload, err := bencodex.Encode(dict)
			require.NoError(t, err)
			actual, err := Decode(payload)
			require.ErrorIs(t, err, ErrBadTerms)
			require.ErrorContains(t, err, field)
			require.Equal(t, testProposal.ID, actual.(Proposal).ID)
		}
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(testProposal.Encode())
	f.Add(Reject{ID: "1", Reason: UnrollTimeoutTooShort, MinUnrollTimeout: 30}.Encode())
	f.Fuzz(func(t *testing.T, payload []byte) {
		message, err := Decode(payload)
		if err != nil || len(payload) > maxInvitationSize/2 {
			return
		}
		again, err := Decode(message.(interface{ Encode() []byte }).Encode())
		require.NoError(t, err)
		require.Equal(t, message, again)
	})
}
