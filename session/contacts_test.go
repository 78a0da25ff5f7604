package session_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"hotpotato/chain/wallet"
	"hotpotato/engine"
	"hotpotato/session"
	"hotpotato/session/api"
	"hotpotato/session/memhub"
)

func (s *testPlayer) getFingerprint() string { return api.Current[api.Hub](s).Me.Fingerprint }

// changeHubID joins the hub under another spelling of its address, which gives another id.
func (s *testPlayer) changeHubID(alias string) {
	s.do(api.ConnectHub{Address: "https://other.example", Alias: alias})
	s.id = await(s, func(hub api.Hub) bool { return hub.Me.ID != s.id && hub.UnavailableReason == "" }).Me.ID
}

func (s *testPlayer) awaitLobbyPlayer(other *testPlayer) api.LobbyPlayer {
	s.t.Helper()
	await(s, func(player api.LobbyPlayer) bool { return player.ID == other.id })
	listObjects[api.LobbyPlayer](s)
	player, _ := api.Find[api.LobbyPlayer](s.mirror, other.id)
	return player
}

// closeTables waits for the receipts of players, and clears their tables.
func closeTables(players ...*testPlayer) {
	for _, s := range players {
		s.do(api.CloseTable{Session: await(s, hasFundsReturned).Session})
		require.Empty(s.t, listObjects[api.Dashboard](s))
	}
}

func playOneHandSession(a, b *testPlayer) api.Dashboard {
	openSession(a, b, nil)
	keepDealing(a, b, 1)
	dashboard := a.dashboard()
	closeTables(a, b)
	return dashboard
}

func (s *testPlayer) requireRefusedUnpaid(cause string) {
	s.t.Helper()
	dashboard := await(s, func(d api.Dashboard) bool { return d.Phase == engine.Failed && d.Receipt != nil })
	require.Contains(s.t, dashboard.Receipt.Cause, cause)
	require.Contains(s.t, s.awaitNotice(api.TopicChannel).Text, cause)
	require.Empty(s.t, dashboard.Peer.Fingerprint)
	require.Zero(s.t, dashboard.Receipt.Fees)
}

func TestContactFollowsItsKeyAcrossIDsAndAliases(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		a, b := w.join("Ann", session.Options{Dir: t.TempDir()}), w.join("Bob", session.Options{})
		first := playOneHandSession(a, b)
		require.Equal(t, b.getFingerprint(), first.Peer.Fingerprint)
		require.Equal(t, api.RelationStranger, first.Relation)
		a.restart()
		require.Equal(t, api.RelationContact, a.awaitLobbyPlayer(b).Relation)

		b.changeHubID("Robert")
		require.Equal(t, api.RelationStranger, a.awaitLobbyPlayer(b).Relation)
		a.awaitFree()
		second := playOneHandSession(a, b)
		require.Equal(t, api.RelationContact, second.Relation)
		require.Equal(t, api.RelationContact, a.awaitLobbyPlayer(b).Relation)

		opponents, err := api.ListRecentOpponents(w.ctx, a, api.Current[api.Wallet](a).Network)
		require.NoError(t, err)
		require.Equal(t, []api.Opponent{{Person: second.Peer, Hands: 2, Won: first.Receipt.Won + second.Receipt.Won}}, opponents)

		namesake := w.join("robert", session.Options{})
		require.Equal(t, api.RelationNamesake, a.awaitLobbyPlayer(namesake).Relation)
		openSession(a, namesake, nil)
		require.Equal(t, api.RelationNamesake, a.dashboard().Relation)
	})
}

func TestBlockFollowsItsKey(t *testing.T) {
	for name, block := range map[string]func(a, b *testPlayer){
		"action": func(a, b *testPlayer) { a.do(api.SetBlocked{Player: b.id, Blocked: true}) },
		"setting": func(a, b *testPlayer) {
			settings := api.Current[api.Settings](a)
			settings.Blocked = []string{b.id}
			a.do(api.SetSettings{Settings: settings})
		},
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, func(t *testing.T, w *world) {
				a, b := w.joinPair()
				playOneHandSession(a, b)
				block(a, b)
				b.changeHubID("Robert")
				invite(b, a)
				a.requireRefusedUnpaid("You have blocked this player")
				require.True(t, a.awaitLobbyPlayer(b).Blocked)

				a.do(api.SetBlocked{Player: b.id})
				require.Empty(t, api.Current[api.Settings](a).Blocked)
			})
		})
	}
}

func TestSessionFromAnInvitationIsRefusedIfTheKeyDiffers(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		a, b := w.joinPair()
		impostor := w.join("Bob", session.Options{})
		_, sender, _ := api.ParseInvitation(api.Current[api.Hub](b).Invitation())
		cause := "their identity key is " + impostor.getFingerprint() + ", not " + b.getFingerprint()
		challenge := api.SendChallenge{Player: a.awaitLobbyPlayer(impostor).ID, Terms: api.SessionTerms{MyBuyIn: buyIn}, Fingerprint: sender.Fingerprint[:20]}
		require.ErrorContains(t, a.try(challenge), "copy the whole invitation")

		challenge.Fingerprint = sender.Fingerprint
		a.do(challenge)
		impostor.do(api.AnswerChallenge{ID: impostor.awaitIncomingChallenge().ID, Accept: true})
		a.requireRefusedUnpaid(cause)
		impostor.awaitPhase(engine.Failed)
		closeTables(a)

		impostor.awaitFree()
		impostor.challenge(a, challenge.Terms, nil)
		a.do(api.AnswerChallenge{ID: a.awaitIncomingChallenge().ID, Accept: true, Fingerprint: sender.Fingerprint})
		a.requireRefusedUnpaid(cause)
		closeTables(a)
		a.awaitBalance(wallet.StartingBalance)
		require.Equal(t, api.RelationStranger, a.awaitLobbyPlayer(impostor).Relation)

		challenge.Player = b.id
		a.do(challenge)
		b.do(api.AnswerChallenge{ID: b.awaitIncomingChallenge().ID, Accept: true})
		require.Equal(t, sender.Fingerprint, a.awaitPhase(engine.Active).Peer.Fingerprint)
	})
}

// A profile that restores another recovery key keeps its hub id, as an impostor whom the hub helps would.
func TestContactOrRematchIsRefusedIfTheKeyDiffers(t *testing.T) {
	for _, isRematch := range []bool{false, true} {
		inWorld(t, func(t *testing.T, w *world) {
			a, b := w.join("Ann", session.Options{}), w.join("Bob", newKeyOptions(t))
			openSession(a, b, nil)
			keepDealing(a, b, 1)
			closeTables(b)
			require.NoError(t, w.chain.Farm(2*engine.FinalityDepth))
			require.NoError(t, b.mirror.Wait(w.ctx, func() bool { return len(api.All[api.BackgroundSession](b.mirror)) == 0 }))
			b.do(api.RestoreWallet{RecoveryKey: w.join("Eve", newKeyOptions(t)).createWallet("passphrase"), NoPassphrase: true})
			b.awaitFree()

			if isRematch {
				a.requestRematch()
				b.do(api.AnswerChallenge{ID: b.awaitIncomingChallenge().ID, Accept: true})
			} else {
				closeTables(a)
				invite(b, a)
			}
			a.requireRefusedUnpaid("This is not the player whom you expected")
			require.Equal(t, api.RelationNamesake, a.awaitLobbyPlayer(b).Relation)
		})
	}
}

func TestLockedPlayerProvesItsKeyAfterARestartInMidOpening(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		a, b := w.join("Ann", session.Options{}), w.join("Bob", newKeyOptions(t))
		key, fingerprint := b.createWallet("passphrase"), b.getFingerprint()
		w.hub.SetInterceptor(func(memhub.Packet) []memhub.Packet { return nil })
		invite(a, b)
		b.awaitPhase(engine.Handshaking)
		b.restart()
		w.hub.SetInterceptor(nil)
		require.Equal(t, fingerprint, a.awaitPhase(engine.Active).Peer.Fingerprint)
		require.False(t, b.getKeyring().Unlocked)
		require.Equal(t, fingerprint, w.restoreOnNewProfile(key).getFingerprint())
	})
}
