package matchmaking_test

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hotpotato/engine"
	"hotpotato/engine/chia"
	"hotpotato/hubclient"
	"hotpotato/internal/hubwire"
	"hotpotato/session/api"
	"hotpotato/session/matchmaking"
	"hotpotato/session/notices"
	"hotpotato/session/table"
	"hotpotato/session/transport"
)

func TestProposalOnTheChallengedTermsStartsASession(t *testing.T) {
	f := newMatchmakerFixture(t)
	first := api.HandTerms{Game: "calpoker", Stake: 100}
	require.NoError(t, f.SendChallenge(api.SendChallenge{Player: "bob", Terms: api.SessionTerms{MyBuyIn: 1000, TheirBuyIn: 600}, First: &first}))
	require.Equal(t, []string{"challenge bob 1000 600 15 15"}, f.hub.requests)
	require.Equal(t, []api.Challenge{{ID: matchmaking.OutgoingID, Peer: bobPerson, Relation: api.RelationStranger, Terms: agreedTerms, Cost: 1050}}, f.ListChallenges())

	f.HandleProposal(bobPerson, f.newProposal())
	first.Timeout = 15
	require.Equal(t, matchmaking.Effects{StateChanged: true, Starts: []*matchmaking.Offer{{
		Peer: bobPerson, Terms: agreedTerms, Side: engine.Receiver, Invitation: "invitation", First: &first, Network: f.newProposal().Network,
	}}}, f.TakeEffects())
	require.Zero(t, f.State)
}

func TestAdvisoryOnTheAcceptedTermsStartsASession(t *testing.T) {
	f := newMatchmakerFixture(t)
	f.acceptChallenge()
	require.Equal(t, []string{"accept c1"}, f.hub.requests)
	require.Equal(t, matchmaking.Arranging, f.FindObstacle())
	require.True(t, api.IsStale(f.AnswerChallenge(api.AnswerChallenge{ID: "in/c1", Accept: true}, f.now)))

	f.HandleHubEvent(bobAdvisory, f.now)
	require.Equal(t, []*matchmaking.Offer{{Peer: bobPerson, Terms: agreedTerms, Side: engine.Initiator, Network: f.newProposal().Network}}, f.TakeEffects().Starts)
	require.Zero(t, f.State)
}

func TestChangedTermsRequireNewConsent(t *testing.T) {
	for name, changeTerms := range map[string]func(*matchmakerFixture){
		"proposal": func(f *matchmakerFixture) {
			f.challengeBob()
			proposal := f.newProposal()
			proposal.ResponderAmount++
			f.HandleProposal(bobPerson, proposal)
		},
		"advisory": func(f *matchmakerFixture) {
			f.acceptChallenge()
			advisory := bobAdvisory
			advisory.Terms.TargetAmount++
			f.HandleHubEvent(advisory, f.now)
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := newMatchmakerFixture(t)
			f.conditions.Balance++ // covers the raised buy-in
			changeTerms(f)
			require.Empty(t, f.TakeEffects().Starts)
			require.Len(t, f.Offers, 1)
			require.True(t, f.Offers[0].Changed)
			require.True(t, f.AnswerOffer("choice-1", true))
			require.EqualValues(t, 1001, f.TakeEffects().Starts[0].Terms.MyBuyIn)
			require.False(t, f.AnswerOffer("choice-1", true))
		})
	}
}

func TestConsentExpiresThirtySecondsAfterAcceptance(t *testing.T) {
	for kind, giveConsent := range map[notices.Kind]func(*matchmakerFixture){
		notices.NoAdvisory: (*matchmakerFixture).acceptChallenge,
		notices.NoInvitation: func(f *matchmakerFixture) {
			f.challengeBob()
			f.now = f.now.Add(time.Hour)
			f.Tick(f.now) // an unanswered challenge does not expire
			f.HandleHubEvent(hubclient.ChallengeResolved{ID: "c1", Accepted: true}, f.now)
		},
	} {
		f := newMatchmakerFixture(t)
		giveConsent(f)
		f.Tick(f.now.Add(30 * time.Second))
		require.Empty(t, f.TakeEffects().Notices)
		f.Tick(f.now.Add(31 * time.Second))
		require.Equal(t, []notices.Notice{{Kind: kind, PeerAlias: bobPerson.Alias}}, f.TakeEffects().Notices)
		require.Zero(t, f.State)
	}
}

func TestChallengeRefusedByTheHubIsSentThreeTimes(t *testing.T) {
	f, refusal := newMatchmakerFixture(t), errors.New("that player is busy")
	f.challengeBob()
	for attempt := 1; attempt <= 3; attempt++ {
		require.Len(t, f.hub.requests, attempt)
		require.Empty(t, f.TakeEffects().Notices)
		f.HandleHubEvent(hubclient.Failure{Err: refusal, Rejected: true}, f.now)
		f.HandleHubEvent(hubclient.ChallengeResolved{}, f.now)
		f.Tick(f.now)
	}
	require.Len(t, f.hub.requests, 3)
	require.Equal(t, []notices.Notice{{Kind: notices.RefusedByHub, PeerAlias: bobPerson.Alias, Err: refusal}}, f.TakeEffects().Notices)
}

func TestResolutionOfACancelledChallengeDoesNotEndTheNext(t *testing.T) {
	f := newMatchmakerFixture(t)
	f.challengeBob()
	require.NoError(t, f.CancelChallenge())
	require.Equal(t, "cancel", f.hub.requests[1])
	f.challengeBob()
	f.HandleHubEvent(hubclient.ChallengeResolved{ID: "c1"}, f.now)
	require.NotNil(t, f.Sent)
	f.HandleHubEvent(hubclient.ChallengeResolved{ID: "c2"}, f.now)
	require.Equal(t, []notices.Notice{{Kind: notices.ChallengeDeclined, PeerAlias: bobPerson.Alias}}, f.TakeEffects().Notices)
	require.True(t, api.IsStale(f.CancelChallenge()))
}

func TestRejoiningTheLobbyCancelsAnOpenChallenge(t *testing.T) {
	f := newMatchmakerFixture(t)
	f.challengeBob()
	f.HandleHubEvent(hubclient.LobbyDisconnected{}, f.now)
	require.Equal(t, matchmaking.NotInLobby, f.FindObstacle())
	f.HandleHubEvent(hubclient.Joined{}, f.now)
	require.Equal(t, "cancel", f.hub.requests[1])
	require.Equal(t, []notices.Notice{{Kind: notices.ChallengeInterrupted, PeerAlias: bobPerson.Alias}}, f.TakeEffects().Notices)
}

func TestInvalidChallengeIsNotSent(t *testing.T) {
	type fixture = matchmakerFixture
	listBob := func(player hubclient.Player) func(*fixture) {
		player.ID = "bob"
		return func(f *fixture) { f.Lobby.Apply(hubclient.LobbyChanged{Updated: []hubclient.Player{player}}) }
	}
	for _, test := range []struct {
		arrange  func(*fixture)
		expected error
	}{
		{func(f *fixture) { f.conditions.GuardOnly = true }, matchmaking.GuardOnly},
		{func(f *fixture) { f.conditions.FreeTableCount = 0 }, matchmaking.TablesFull},
		{func(f *fixture) { f.conditions.StorageFailed = true }, matchmaking.StorageFailed},
		{func(f *fixture) { f.conditions.WalletLink = api.Connecting }, matchmaking.NoWallet},
		{func(f *fixture) { f.conditions.Synced = false }, matchmaking.ChainNotSynced},
		{func(f *fixture) { f.conditions.Balance = 50 }, matchmaking.BalanceTooLow},
		{func(f *fixture) { f.conditions.CanPay = false }, matchmaking.PaymentPending},
		{func(f *fixture) { f.conditions.HasAlias = false }, matchmaking.NoAlias},
		{func(f *fixture) { f.SetHub(nil) }, matchmaking.HubDisconnected},
		{func(f *fixture) { f.conditions.Balance = 1049 }, &matchmaking.FundsError{Balance: 1049, BuyIn: 1000, Overhead: 50}},
		{func(f *fixture) { f.conditions.Quote.MinBuyIn = 601 }, &matchmaking.BuyInError{
			Term: engine.TermBuyIn, Amount: 600, Minimum: 601, Remote: true,
		}},
		{func(f *fixture) { f.conditions.Settings.Blocked = []string{"bob"} }, matchmaking.PeerError{Obstacle: matchmaking.PeerBlocked}},
		{listBob(hubclient.Player{Protocol: "hotpotato/1"}), matchmaking.PeerError{Obstacle: matchmaking.PeerOutdated}},
		{listBob(hubclient.Player{Protocol: "hotpotato/10"}), matchmaking.PeerError{Obstacle: matchmaking.PeerNewer}},
		{listBob(hubclient.Player{Protocol: "other"}), matchmaking.PeerError{Obstacle: matchmaking.PeerOtherProtocol}},
		{listBob(hubclient.Player{Network: "other"}), matchmaking.PeerError{Obstacle: matchmaking.PeerOtherNetwork}},
		{listBob(hubclient.Player{Status: hubwire.Playing}), matchmaking.PeerError{Obstacle: matchmaking.PeerPlaying}},
		{func(f *fixture) { f.Lobby.Apply(hubclient.LobbyChanged{Removed: []string{"bob"}}) }, api.RefuseField("player", "that player is not in the lobby")},
		{func(*fixture) {}, &table.BalanceError{Cost: 601, Balance: 600, Remote: true}},
	} {
		f := newMatchmakerFixture(t)
		test.arrange(f)
		require.Equal(t, test.expected, f.SendChallenge(api.SendChallenge{Player: "bob", Terms: agreedTerms, First: &api.HandTerms{Game: "calpoker", Stake: 601}}))
		require.Empty(t, f.hub.requests)
		require.Nil(t, f.Sent)
	}
}

func TestUnacceptableProposalIsRejectedWithoutANotice(t *testing.T) {
	type conditions = matchmaking.Conditions
	for reason, arrange := range map[transport.Reason]func(*conditions, *transport.Proposal){
		transport.Busy:              func(c *conditions, _ *transport.Proposal) { c.IsPlaying = func(string) bool { return true } },
		transport.Declined:          func(c *conditions, _ *transport.Proposal) { c.Settings.Blocked = []string{"bob"} },
		transport.InsufficientFunds: func(c *conditions, _ *transport.Proposal) { c.Balance = 1049 },
		transport.NetworkMismatch:   func(_ *conditions, p *transport.Proposal) { p.Network = matchmaking.FormatNetwork(chia.Mainnet) },
		transport.ProtocolMismatch:  func(_ *conditions, p *transport.Proposal) { p.Protocol = "other" },
		transport.BadTerms:          func(_ *conditions, p *transport.Proposal) { p.ChannelTimeout = 31 },
		transport.UnrollTimeoutTooShort: func(c *conditions, p *transport.Proposal) {
			c.Network, c.Settings.Window = chia.Mainnet, 96
			p.Network, p.UnrollTimeout = matchmaking.FormatNetwork(chia.Mainnet), 95
		},
	} {
		t.Run(string(reason), func(t *testing.T) {
			f := newMatchmakerFixture(t)
			proposal := f.newProposal()
			arrange(&f.conditions, &proposal)
			f.HandleProposal(bobPerson, proposal)
			effects := f.TakeEffects()
			expected := transport.Reject{ID: "invitation", Reason: reason, MinUnrollTimeout: f.conditions.Settings.Window}
			if reason == transport.ProtocolMismatch {
				expected.Protocol = engine.Protocol
			}
			require.Equal(t, []matchmaking.Rejection{{PeerID: "bob", Reject: expected}}, effects.Rejections)
			require.Empty(t, effects.Notices)
			require.Empty(t, effects.Starts)
			require.Empty(t, f.Offers)
		})
	}
}

func TestChallengeFromABlockedPlayerIsDeclined(t *testing.T) {
	f := newMatchmakerFixture(t)
	f.conditions.Settings.Blocked = []string{"bob"}
	f.HandleHubEvent(hubclient.ChallengeReceived{ID: "c1", FromID: "bob", Terms: bobAdvisory.Terms}, f.now)
	require.Equal(t, []string{"decline c1"}, f.hub.requests)
	require.Empty(t, f.ListChallenges())
}

func TestOffersAreLimitedByFreeTablesAndRecheckedWhenAnswered(t *testing.T) {
	f := newMatchmakerFixture(t)
	f.conditions.FreeTableCount = 3
	for _, index := range []int{1, 1, 2, 3, 4} { // peer-1 retransmits
		f.HandleProposal(api.Person{ID: fmt.Sprintf("peer-%d", index)}, f.newProposal())
	}
	require.Len(t, f.Offers, 3)
	require.True(t, f.AnswerOffer("choice-2", true))
	require.True(t, f.AnswerOffer("choice-1", false))
	f.conditions.Balance = 1049
	require.True(t, f.AnswerOffer("choice-3", true))

	effects := f.TakeEffects()
	require.Len(t, effects.Starts, 1)
	require.Equal(t, "peer-2", effects.Starts[0].Peer.ID)
	require.Equal(t, []matchmaking.Rejection{
		{PeerID: "peer-4", ID: "invitation", Reason: transport.Busy},
		{PeerID: "peer-1", ID: "invitation", Reason: transport.Declined},
		{PeerID: "peer-3", ID: "invitation", Reason: transport.InsufficientFunds},
	}, effects.Rejections)
	require.Empty(t, f.Offers)
}

func TestRejectionMustMatchThePeerAndTheInvitation(t *testing.T) {
	f := newMatchmakerFixture(t)
	f.HandleProposal(bobPerson, f.newProposal())
	f.HandleReject("other", transport.Reject{ID: "invitation"})
	f.HandleReject("bob", transport.Reject{ID: "earlier"})
	require.Len(t, f.Offers, 1)
	f.HandleReject("bob", transport.Reject{ID: "invitation"})
	require.Empty(t, f.Offers)

	f.challengeBob()
	f.HandleReject("other", transport.Reject{})
	f.HandleReject("bob", transport.Reject{ID: "earlier"})
	require.NotNil(t, f.Sent)
	reject := transport.Reject{Reason: transport.Busy}
	f.HandleReject("bob", reject)
	require.Equal(t, []notices.Notice{{Kind: notices.RejectedByPeer, PeerAlias: bobPerson.Alias, RejectReason: reject.Reason, TimeoutBlocks: reject.MinUnrollTimeout}}, f.TakeEffects().Notices)
}

func TestInvitationsFromUnknownPeersAreRateLimited(t *testing.T) {
	f := newMatchmakerFixture(t)
	f.challengeBob()
	for range 8 {
		require.True(t, f.AllowsInvitation("other", f.now))
	}
	require.False(t, f.AllowsInvitation("other", f.now))
	require.True(t, f.AllowsInvitation("bob", f.now))
	require.True(t, f.AllowsInvitation("other", f.now.Add(time.Second)))
}

func TestASealedFrameDoesNotReplaceTheKeptHello(t *testing.T) {
	link := transport.New(transport.Epoch{})
	require.NoError(t, link.Send([]byte("hello")))
	require.NoError(t, link.SetKeys([32]byte{1}, [32]byte{2}))
	require.NoError(t, link.Send([]byte("sealed")))
	frames := link.Flush()
	require.Len(t, frames, 2)

	f := newMatchmakerFixture(t)
	f.HandleProposal(bobPerson, f.newProposal())
	for _, frame := range frames {
		f.KeepHello(bobPerson.ID, frame)
	}
	require.True(t, f.AnswerOffer("choice-1", true))
	require.Equal(t, frames[0], f.TakeEffects().Starts[0].Hello)
}
