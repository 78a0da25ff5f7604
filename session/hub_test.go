package session_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"hotpotato/hubclient"
	"hotpotato/session"
	"hotpotato/session/api"
)

// A scriptedHub takes a player's requests, but says only what a test tells it to.
type scriptedHub struct {
	session.Hub
	events chan hubclient.Event
}

func (h scriptedHub) Events() <-chan hubclient.Event { return h.events }

func (w *world) joinScripted() (s *testPlayer, say func(...hubclient.Event)) {
	events := make(chan hubclient.Event)
	say = func(said ...hubclient.Event) {
		for _, event := range said {
			events <- event
		}
	}
	s = w.join("Ann", session.Options{Dir: w.t.TempDir()})
	s.options.DialHub = func(config hubclient.Config) session.Hub { return scriptedHub{w.hub.Dial(config), events} }
	s.restart()
	say(hubclient.Connected, hubclient.Registered{ID: s.id}, hubclient.Joined{ID: s.id})
	s.awaitFree()
	return s, say
}

func TestNobodyIsChallengedWhileOnlyTheGameSocketIsUp(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		a, say := w.joinScripted()
		say(hubclient.LobbyDisconnected{})
		require.Equal(t, "you are not in the lobby yet", listObjects[api.Hub](a)[0].UnavailableReason)
		say(hubclient.Joined{ID: a.id})
		require.Empty(t, listObjects[api.Hub](a)[0].UnavailableReason)
	})
}

func TestAnAcceptanceThatTheHubLostLeavesThePlayerFree(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		a, say := w.joinScripted()
		say(hubclient.ChallengeReceived{ID: "1", FromID: "bob", FromAlias: "Bob", Terms: hubclient.Terms{ChallengerAmount: 9, TargetAmount: 9}})
		a.do(api.AnswerChallenge{ID: a.awaitIncomingChallenge().ID, Accept: true})
		require.Equal(t, "another session is being arranged", listObjects[api.Hub](a)[0].UnavailableReason)

		say(hubclient.Reconnecting, hubclient.Connected, hubclient.Registered{ID: a.id})
		require.Empty(t, listObjects[api.Hub](a)[0].UnavailableReason)
		require.Equal(t, "No session with Bob", a.awaitNotice(api.TopicChallenge).Title)
	})
}
