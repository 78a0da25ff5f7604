package session_test

import (
	"context"
	"io"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/require"

	"hotpotato/chain"
	"hotpotato/chain/rpc"
	"hotpotato/chain/sim"
	"hotpotato/engine"
	"hotpotato/engine/chia"
	"hotpotato/session"
	"hotpotato/session/api"
	"hotpotato/session/wallets"
)

var errNoAnswer = &rpc.UnreachableError{Cause: io.ErrUnexpectedEOF}

// A flakyNode drops calls. While down, those that a payment begins with; while blind, those for its peak.
// While hung, it holds the first kind until they are called off.
type flakyNode struct {
	*sim.Node
	down, blind, hung atomic.Bool
}

func (n *flakyNode) Peak(ctx context.Context) (chain.Peak, error) {
	if n.blind.Load() {
		return chain.Peak{}, errNoAnswer
	}
	return n.Node.Peak(ctx)
}

func (n *flakyNode) Network(ctx context.Context) (chia.Network, error) {
	if n.hung.Load() {
		<-ctx.Done()
		return chia.Network{}, &rpc.UnreachableError{Cause: ctx.Err()}
	}
	if n.down.Load() {
		return chia.Network{}, errNoAnswer
	}
	return n.Node.Network(ctx)
}

func (w *world) joinPairWithFlakyNode() (a, b *testPlayer, node *flakyNode) {
	node = &flakyNode{Node: w.chain}
	a = w.join("Ann", session.Options{Wallets: []wallets.Kind{wallets.Simulator{Source: node}}})
	return a, w.join("Bob", session.Options{}), node
}

// payDuring opens a session, and has a fault begin just before a's payment.
func payDuring(fault *atomic.Bool, a, b *testPlayer) {
	release := a.holdFrames()
	invite(b, a)
	a.awaitPhase(engine.Handshaking)
	synctest.Wait()
	fault.Store(true)
	release()
}

// openInAnOutage returns once Ann is told that her payment got no answer.
func openInAnOutage(w *world) (a, b *testPlayer, node *flakyNode) {
	a, b, node = w.joinPairWithFlakyNode()
	payDuring(&node.down, a, b)
	await(a, func(d api.Dashboard) bool {
		return strings.HasPrefix(d.StatusText, "Waiting to reach your wallet.") && strings.Contains(d.StatusText, "EOF")
	})
	return a, b, node
}

func TestAnOpeningOutlastsAnOutage(t *testing.T) {
	inWorld(t, func(_ *testing.T, w *world) {
		a, b, node := openInAnOutage(w)
		w.chain.SetAutoFarming(false) // asking again needs no block
		node.down.Store(false)
		a.awaitPhase(engine.TransactionPending)
		w.chain.SetAutoFarming(true)
		a.awaitPhase(engine.Active)
		b.awaitPhase(engine.Active)
		keepDealing(a, b, 1)
		requireBothSettled(a, b, engine.ResolvedClean, 1)
	})
}

func TestAnInvitationOutlastsAnOutage(t *testing.T) {
	inWorld(t, func(_ *testing.T, w *world) {
		a, b, node := w.joinPairWithFlakyNode()
		release := w.holdFrames()
		invite(a, b)
		b.awaitPhase(engine.Handshaking)
		node.blind.Store(true)
		await(a, func(w api.Wallet) bool { return w.Link == api.Reconnecting })
		release()
		synctest.Wait()
		node.blind.Store(false)
		a.awaitPhase(engine.Active)
		b.awaitPhase(engine.Active)
	})
}

func TestCallingAPaymentOffIsNoOutage(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		a, b, node := w.joinPairWithFlakyNode()
		payDuring(&node.hung, a, b)
		synctest.Wait()
		a.press(api.Cancel)
		require.Equal(t, api.Connected, listObjects[api.Wallet](a)[0].Link)
	})
}

func TestAnOutageThatOutlastsTheOpeningCostsNothing(t *testing.T) {
	inWorld(t, func(_ *testing.T, w *world) {
		a, b, _ := openInAnOutage(w)
		requireBothSettled(a, b, engine.Failed, 0)
		await(a, func(l api.LogLine) bool { return strings.Contains(l.Text, "keys archived") })
	})
}
