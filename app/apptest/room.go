package apptest

import (
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"hotpotato/chain/sim"
	"hotpotato/engine"
	"hotpotato/session"
	"hotpotato/session/api"
	"hotpotato/session/keyring"
	"hotpotato/session/memhub"
	"hotpotato/session/wallets"
)

// A Room is a desktop whose windows share a hub and a chain in memory. Its clock is simulated, so
// a minute can pass at no cost. Practice needs a real socket, and so a plain Desktop.
type Room struct {
	*Desktop
	Hub   *memhub.Hub
	Chain *sim.Node
}

// InRoom runs a test in a new room.
func InRoom(t *testing.T, test func(*testing.T, *Room)) { InSavedRoom(t, t.TempDir(), test) }

// InSavedRoom is InRoom with the chain that is stored in dir/chain.
func InSavedRoom(t *testing.T, dir string, test func(*testing.T, *Room)) {
	runInRoom(t, sim.Options{Dir: filepath.Join(dir, "chain")}, test)
}

// InMainnetRoom is InRoom with a chain that has the fees and timeouts of a real network.
func InMainnetRoom(t *testing.T, test func(*testing.T, *Room)) {
	runInRoom(t, sim.Options{Rules: sim.MainnetRules}, test)
}

func runInRoom(t *testing.T, options sim.Options, test func(*testing.T, *Room)) {
	synctest.Test(t, func(t *testing.T) {
		chain, err := sim.Start(options)
		require.NoError(t, err)
		t.Cleanup(func() { require.NoError(t, chain.Close()) })
		r := &Room{NewDesktop(t), memhub.New(), chain}
		r.Players = session.Options{DialHub: r.Hub.Dial, KDFParams: keyring.MinKDFParams(),
			Wallets: []wallets.Kind{wallets.Builtin{HubSource: chain}, wallets.Simulator{Source: chain}}}
		r.drain = r.drainUntilIdle
		test(t, r)
	})
}

// Join launches a new player, and leaves them in the lobby with money in their wallet.
func (r *Room) Join(alias string) *Window {
	w := r.Launch(r.t.TempDir())
	w.Do(api.ConnectHub{Address: memhub.Address, Alias: alias})
	w.Do(api.ConnectWallet{Kind: api.SimulatorWallet})
	Await(w, func(wallet api.Wallet) bool { return wallet.Balance > 0 })
	w.Tap("Hub")
	return w
}

// Seat has Alice and Bob buy in for 1 XCH each, and deals them a hand of the game with this title.
func (r *Room) Seat(game string) (alice, bob *Window) {
	alice, bob = r.Join("Alice"), r.Join("Bob")
	r.AddTable(alice, bob, game)
	return alice, bob
}

// AddTable has challenger and opponent buy in for 1 XCH each, and deals them a hand of the game with
// this title. Either may be at other tables, and both are left at the new one.
func (r *Room) AddTable(challenger, opponent *Window, game string) {
	r.t.Helper()
	r.SendChallenge(challenger, opponent, game)
	opponent.Tap("Hub")
	opponent.Tap("Accept")
	if !api.Current[api.Wallet](opponent.Player()).Fees.Schedule.AllowsFreeSpends() {
		r.Pass((engine.ConfirmationDepth + 1) * sim.DefaultBlockTime)
	}
	opponent.Tap("Deal")
	challenger.See("In play")
	r.Pass(time.Second)
}

// SendChallenge is the first step of AddTable. It leaves challenger on the Hub tab.
func (r *Room) SendChallenge(challenger, opponent *Window, game string) {
	r.t.Helper()
	challenger.Tap("Hub")
	id := api.Current[api.Hub](opponent.Player()).Me.ID
	player := Await(challenger, func(p api.LobbyPlayer) bool { return p.ID == id && p.UnavailableReason == "" })
	challenger.Tap(player.ShortID())
	challenger.Tap(game)
	challenger.Fill("Buy-in, in XCH", "1")
	challenger.Tap("Send challenge")
}

// Pass lets time go by, with the windows running.
func (r *Room) Pass(span time.Duration) {
	for end := time.Now().Add(span); time.Now().Before(end); {
		time.Sleep(min(time.Second, time.Until(end)))
		r.drainUntilIdle()
	}
}

// drainUntilIdle lets the windows draw all that can happen at this instant, so that no test clicks on a
// state that is about to be replaced.
func (r *Room) drainUntilIdle() {
	for synctest.Wait(); r.runQueued(); {
		synctest.Wait()
	}
}

// Cut loses all that the players send each other, until mend is called.
func (r *Room) Cut() (mend func()) {
	r.Hub.SetInterceptor(func(memhub.Packet) []memhub.Packet { return nil })
	return func() { r.Hub.SetInterceptor(nil) }
}
