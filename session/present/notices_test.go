package present_test

import (
	"errors"
	"os"
	"regexp"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"hotpotato/engine"
	"hotpotato/engine/chia"
	"hotpotato/engine/referee"
	"hotpotato/session/api"
	"hotpotato/session/notices"
	"hotpotato/session/present"
	"hotpotato/session/table"
	"hotpotato/session/transport"
)

const sentencePattern = `^[A-Z].*[^.]\.$`

var errTimeout = errors.New("request timed out")

func newMainnetSession() *table.Session {
	return &table.Session{
		ID: "s1", Peer: api.Person{Alias: "Bob"}, Network: chia.Mainnet, Terms: api.SessionTerms{MyBuyIn: 1000, UnrollTimeout: 192},
	}
}

func buildNotice(notice notices.Notice) api.Notice {
	presenter := present.Presenter{Unit: chia.XCH}
	return presenter.BuildNotice(presenter.PrepareNotice(present.AddSessionDetails(newMainnetSession(), notice)))
}

// listNoticeKinds reads the constants from the source, so that a new kind cannot be left out.
func listNoticeKinds(t *testing.T) (kinds []notices.Kind) {
	source, err := os.ReadFile("../notices/notices.go")
	require.NoError(t, err)
	for _, match := range regexp.MustCompile(`Kind = "(\w+)"`).FindAllStringSubmatch(string(source), -1) {
		kinds = append(kinds, notices.Kind(match[1]))
	}
	require.Contains(t, kinds, notices.OnChain)
	return slices.DeleteFunc(kinds, func(kind notices.Kind) bool { return kind == notices.Retracted })
}

func TestEveryKindOfNoticeHasATopicATitleAndASentence(t *testing.T) {
	presenter := present.Presenter{}
	for _, kind := range listNoticeKinds(t) {
		notice := presenter.BuildNotice(presenter.PrepareNotice(notices.Notice{Kind: kind, Err: errTimeout, Ending: referee.TimedOut}))
		require.NotEmpty(t, notice.Topic, kind)
		require.NotEmpty(t, notice.Title, kind)
		require.Regexp(t, sentencePattern, notice.Text, kind)
		require.NotContains(t, notice.Title+notice.Text, "{", kind)
	}
}

func TestNoticeOfASessionTakesItsDetails(t *testing.T) {
	require.Equal(t, api.Notice{
		SessionID: "s1", Queue: api.ChannelQueue, Topic: api.TopicUnguarded, Alarm: true, Title: "Your money is unguarded",
		Text: "Request timed out. Mend it, or name another node in the Wallet tab: a cheat must be answered within 192 blocks (about 60 minutes).",
	}, buildNotice(notices.Notice{Kind: notices.ChainUnreadable, Err: errTimeout}))
}

func TestStoredNoticeFollowsTheUnitSetting(t *testing.T) {
	stored := present.Presenter{Unit: chia.XCH}.PrepareNotice(notices.Notice{Kind: notices.TopUpRequested, Amount: 5e9})
	require.Contains(t, present.Presenter{Unit: chia.XCH}.BuildNotice(stored).Text, "0.005 XCH")
	require.Contains(t, present.Presenter{Unit: chia.Mojo}.BuildNotice(stored).Text, "mojos")
}

func TestPlaceholderInAnAliasStaysText(t *testing.T) {
	notice := notices.Notice{Kind: notices.ChallengeFailed, PeerAlias: "{cause}", Cause: "no"}
	require.Equal(t, "No session with {cause}", present.Presenter{}.BuildNotice(notice).Title)
}

func TestNoticeOfFormat1KeepsItsText(t *testing.T) {
	notice := notices.Notice{ID: "7", Topic: api.TopicGameEnded, Title: "Title", Text: "Text", Alarm: true}
	expected := api.Notice{ID: "7", Queue: api.GameQueue, Topic: api.TopicGameEnded, Title: "Title", Text: "Text", Alarm: true}
	require.Equal(t, expected, present.Presenter{}.BuildNotice(notice))
}

func TestDeclinedProposalStatesItsReason(t *testing.T) {
	for expected, proposal := range map[string]engine.ProposalEnded{
		"It needs a timeout of at least 96 blocks.":                                    {Reason: engine.TimeoutTooShort, MinTimeoutBlocks: 96},
		"One of you cannot cover the stake.":                                           {Reason: engine.CannotPay},
		"This program does not have that game, or its rules do not allow those terms.": {Reason: engine.Unsupported},
		"You can propose other terms, or cash out.":                                    {},
	} {
		notice := buildNotice(notices.NewDecline(notices.PeerDeclined, proposal))
		require.Equal(t, "Bob declined the hand", notice.Title)
		require.Equal(t, expected, notice.Text)
		require.Equal(t, api.GameQueue, notice.Queue)
	}
}

func TestRejectionStatesItsReasonAndItsSender(t *testing.T) {
	for reason, expected := range map[transport.Reason]string{
		transport.Declined:              "They declined the session.",
		transport.Busy:                  "They were not free to play.",
		transport.Cancelled:             "They called the session off.",
		transport.ProtocolMismatch:      "This player has an older version of Hot Potato, and must update it.",
		transport.NetworkMismatch:       "The two wallets are on different networks.",
		transport.BadTerms:              "The terms are outside what the network allows, or too small for its present fees.",
		transport.UnrollTimeoutTooShort: "They need a protection window of at least 96 blocks.",
		transport.InsufficientFunds:     "They cannot cover the buy-in and the fee reserve.",
	} {
		require.Equal(t, expected, present.DescribePeerReject(transport.Reject{Reason: reason, MinUnrollTimeout: 96}))
	}
	require.Equal(t, "You were not free to play.", buildNotice(notices.Notice{Kind: notices.RejectedByUs, RejectReason: transport.Busy}).Text)
}

func TestTopUpNoticeStatesTheAmountAndTheWalletsAnswer(t *testing.T) {
	const request = "Your wallet is being asked for 0.005 XCH more, and what is not used comes back."
	require.Equal(t, request, buildNotice(notices.Notice{Kind: notices.TopUpRequested, Amount: 5e9}).Text)
	require.Equal(t, request+" Approve it there.", buildNotice(notices.Notice{Kind: notices.TopUpPrompted, Amount: 5e9}).Text)
	failure := buildNotice(notices.Notice{Kind: notices.TopUpFailed, Amount: 5e9, Err: errTimeout})
	require.Contains(t, failure.Text, "your wallet did not pay. Request timed out.")
}
