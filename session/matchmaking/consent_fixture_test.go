package matchmaking_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hotpotato/engine"
	"hotpotato/engine/chia"
	"hotpotato/games/catalog"
	"hotpotato/hubclient"
	"hotpotato/internal/hubwire"
	"hotpotato/session/api"
	"hotpotato/session/matchmaking"
	"hotpotato/session/transport"
)

var (
	bobPerson   = api.Person{ID: "bob", Alias: "Bob"}
	agreedTerms = api.SessionTerms{MyBuyIn: 1000, TheirBuyIn: 600, ChannelTimeout: 15, UnrollTimeout: 15}
	bobAdvisory = hubclient.Advisory{PeerID: "bob", PeerAlias: "Bob", Terms: hubclient.Terms{ChallengerAmount: 600, TargetAmount: 1000}}
)

// A requestRecorder is a matchmaking.Hub that records each request as text.
type requestRecorder struct{ requests []string }

func (r *requestRecorder) recordf(format string, args ...any) error {
	r.requests = append(r.requests, fmt.Sprintf(format, args...))
	return nil
}

func (r *requestRecorder) Challenge(targetID string, terms hubclient.Terms) error {
	return r.recordf("challenge %s %d %d %d %d", targetID, terms.ChallengerAmount, terms.TargetAmount, terms.ChannelTimeout, terms.UnrollTimeout)
}

func (r *requestRecorder) Accept(id string) error  { return r.recordf("accept %s", id) }
func (r *requestRecorder) Decline(id string) error { return r.recordf("decline %s", id) }
func (r *requestRecorder) CancelChallenges() error { return r.recordf("cancel") }

// A matchmakerFixture is a Matchmaker in a lobby with bobPerson. Each session has an overhead of 50 mojos.
type matchmakerFixture struct {
	*matchmaking.Matchmaker
	t          *testing.T
	now        time.Time
	hub        requestRecorder
	conditions matchmaking.Conditions
}

func newMatchmakerFixture(t *testing.T) *matchmakerFixture {
	t.Helper()
	f := &matchmakerFixture{t: t, now: time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC), conditions: matchmaking.Conditions{
		HasAlias: true, FreeTableCount: 1, IsPlaying: func(string) bool { return false },
		WalletLink: api.Connected, Network: chia.Simulator, Synced: true, Quote: api.FeeQuote{MinReserve: 40, PaymentFee: 10},
		Balance: 1050, BalanceIsFresh: true, CanPay: true,
	}}
	choiceCount := 0
	f.Matchmaker = matchmaking.New(matchmaking.Config{
		Catalog:       catalog.Standard(),
		GetConditions: func() matchmaking.Conditions { return f.conditions },
		NewChoiceID: func() string {
			choiceCount++
			return fmt.Sprintf("choice-%d", choiceCount)
		},
	}, matchmaking.State{})
	f.SetHub(&f.hub)
	f.HandleHubEvent(hubclient.Connected, f.now)
	f.HandleHubEvent(hubclient.Joined{}, f.now)
	f.HandleHubEvent(hubclient.LobbyChanged{Added: []hubclient.Player{{ID: "bob", Alias: "Bob", Status: hubwire.Waiting}}}, f.now)
	return f
}

func (f *matchmakerFixture) challengeBob() {
	f.t.Helper()
	require.NoError(f.t, f.SendChallenge(api.SendChallenge{Player: "bob", Terms: agreedTerms}))
}

// acceptChallenge receives and accepts a challenge from bobPerson on agreedTerms.
func (f *matchmakerFixture) acceptChallenge() {
	f.t.Helper()
	f.HandleHubEvent(hubclient.ChallengeReceived{ID: "c1", FromID: "bob", FromAlias: "Bob", Terms: bobAdvisory.Terms}, f.now)
	require.NoError(f.t, f.AnswerChallenge(api.AnswerChallenge{ID: f.ListChallenges()[0].ID, Accept: true}, f.now))
}

// newProposal returns a peer's invitation on agreedTerms.
func (f *matchmakerFixture) newProposal() transport.Proposal {
	return transport.Proposal{
		ID: "invitation", ProposerAmount: 600, ResponderAmount: 1000,
		Protocol: engine.Protocol, Network: matchmaking.FormatNetwork(f.conditions.Network),
	}
}
