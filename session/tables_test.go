package session_test

import (
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/require"

	"hotpotato/chain/wallet"
	"hotpotato/engine"
	"hotpotato/engine/referee"
	"hotpotato/session"
	"hotpotato/session/api"
	"hotpotato/session/transport"
)

func TestAnOpeningOnAnotherNetworkReservesNoFunds(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.buyIn = wallet.StartingBalance / 3 * 2
		source := newSwitchableSource(w.chain)
		options := source.options(t.TempDir())
		options.MaxTables = 2
		a, b := w.join("Ann", options), w.join("Bob", session.Options{})
		w.chain.SetAutoFarming(false)
		invite(b, a)
		await(a, func(d api.Dashboard) bool {
			return d.Phase == engine.OfferSent || d.Phase == engine.TransactionPending
		})

		w.replaceChain(source)
		a.restart()
		c := w.join("Cat", source.options(""))
		a.awaitBalance(wallet.StartingBalance)
		a.awaitFree()
		invite(a, c)
		c.awaitPhase(engine.Active)
	})
}

// oversizedSender adds one message that the transport refuses, once isArmed is set.
type oversizedSender struct{ isArmed atomic.Bool }

func (*oversizedSender) Catalog(honest referee.Catalog) referee.Catalog { return honest }

func (*oversizedSender) Frames() [][]byte { return nil }

func (s *oversizedSender) Tamper(_ *engine.Channel, output *engine.Output) {
	if s.isArmed.Swap(false) {
		output.Messages = append(output.Messages, make([]byte, transport.MaxMessageSize+1))
	}
}

func TestATransportFailurePushesTheUnrollBeforeTheNextBlock(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		sender := &oversizedSender{}
		a, b := w.join("Ann", session.Options{Cheat: sender}), w.join("Bob", session.Options{})
		openSession(a, b, nil)
		w.chain.SetAutoFarming(false)
		synctest.Wait()
		sender.isArmed.Store(true)
		a.do(api.KeepDealing{Session: a.awaitSessionID()})
		synctest.Wait()
		require.NoError(t, w.chain.Farm(1))
		b.awaitPhase(engine.Unrolling)
	})
}

func TestConcurrentOpeningsAndASecondSessionWithOnePeerSurviveARestart(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		host := w.join("Host", session.Options{Dir: t.TempDir(), MaxTables: 4})
		b, c := w.join("Bob", session.Options{MaxTables: 2}), w.join("Cat", session.Options{})
		for _, guest := range []*testPlayer{b, c} {
			require.Empty(t, listObjects[api.Challenge](host))
			host.awaitFree()
			invite(guest, host)
			await(host, func(d api.Dashboard) bool { return d.Peer.ID == guest.id })
		}
		host.restart()
		firstID := b.awaitPhase(engine.Active).Session
		c.awaitPhase(engine.Active)

		b.do(api.Press{Session: firstID, Button: api.GoOnChain, Confirmed: true})
		await(host, func(d api.Dashboard) bool { return d.Phase == engine.Unrolling })
		host.awaitFree()
		b.awaitFree()
		invite(b, host)
		secondID := await(b, func(d api.Dashboard) bool { return d.Session != firstID && d.Phase == engine.Active }).Session
		host.restart()

		b.do(api.Press{Session: secondID, Button: api.CashOut})
		c.press(api.CashOut)
		require.Equal(t, engine.ResolvedClean, await(b, func(d api.Dashboard) bool { return d.Session == secondID && hasFundsReturned(d) }).Phase)
		c.requireSettled(engine.ResolvedClean)
		require.NoError(t, host.mirror.Wait(w.ctx, func() bool {
			safety, _ := api.Get[api.Safety](host.mirror)
			return safety.GuardedCount == 0
		}))
		host.awaitBalance(wallet.StartingBalance)
	})
}
