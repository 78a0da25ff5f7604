package session_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hotpotato/chain"
	"hotpotato/chain/failover"
	"hotpotato/chain/wallet"
	"hotpotato/engine"
	"hotpotato/engine/chia"
	"hotpotato/session"
	"hotpotato/session/api"
	"hotpotato/session/wallets"
)

// An approvalWallet is a wallet that sends by itself once its owner approves, and is its own kind of wallet.
type approvalWallet struct {
	wallets.Simulator
	*wallet.Practice
	t     testing.TB
	nodes [2]*faultyNode

	delay    atomic.Int64                 // of every call
	astray   atomic.Pointer[chia.Network] // the other network that it is on
	approval chan bool
	busy     atomic.Bool
	prompts  atomic.Int32
}

func (w *world) joinWithApprovalWallet(delay time.Duration) (*testPlayer, *approvalWallet) {
	p := &approvalWallet{
		Source: w.chain, Practice: wallet.NewPractice([32]byte{7}, w.chain),
		t: w.t, nodes: [2]*faultyNode{{Source: w.chain}, {Source: w.chain}}, approval: make(chan bool),
	}
	p.delay.Store(int64(delay))
	return w.join("Ann", session.Options{Dir: w.t.TempDir(), Wallets: []wallets.Kind{p}}), p
}

func (p *approvalWallet) Chain(wallets.Config) (chain.Source, error) {
	return failover.New(failover.NamedSource{Name: "home", Source: p.nodes[0]}, failover.NamedSource{Name: "spare", Source: p.nodes[1]}), nil
}

func (p *approvalWallet) Connect(context.Context, wallets.Config, chain.Source, func(string, string)) (chain.Wallet, error) {
	return p, nil
}

func callAfterApproval[T any](ctx context.Context, p *approvalWallet, call func(context.Context) (T, error)) (answer T, err error) {
	if p.busy.Swap(true) {
		p.t.Error("two calls to the wallet overlapped")
	}
	defer p.busy.Store(false)
	select {
	case <-time.After(time.Duration(p.delay.Load())):
		return call(ctx)
	case <-ctx.Done():
		return answer, ctx.Err()
	}
}

func (p *approvalWallet) Network(ctx context.Context) (chia.Network, error) {
	if other := p.astray.Load(); other != nil {
		return *other, nil
	}
	return callAfterApproval(ctx, p, p.Practice.Network)
}

func (p *approvalWallet) Address(ctx context.Context) (chia.Hash, error) {
	return callAfterApproval(ctx, p, p.Practice.Address)
}

func (p *approvalWallet) Balance(ctx context.Context) (chia.Mojos, error) {
	return callAfterApproval(ctx, p, p.Practice.Balance)
}

func (p *approvalWallet) SignsOnly() bool { return false }

func (p *approvalWallet) Pay(ctx context.Context, request chain.PaymentRequest) (chain.Payment, error) {
	return callAfterApproval(ctx, p, func(ctx context.Context) (chain.Payment, error) {
		p.prompts.Add(1)
		select {
		case yes := <-p.approval:
			if !yes {
				return chain.Payment{}, fmt.Errorf("%w: declined in the wallet", chain.ErrNotPaid)
			}
			return p.send(ctx, request)
		case <-ctx.Done():
			return chain.Payment{}, ctx.Err()
		}
	})
}

func (p *approvalWallet) send(ctx context.Context, request chain.PaymentRequest) (chain.Payment, error) {
	request.Expiry = 1e9
	payment, err := p.Practice.Pay(ctx, request)
	if err == nil {
		_, err = p.Source.Push(ctx, *payment.Bundle)
	}
	return chain.Payment{Coin: payment.Coin}, err
}

type faultyNode struct {
	chain.Source
	fault atomic.Value // one of nodeFaults, or empty
}

var nodeFaults = []string{"no route", "behind", "on another network"}

func (n *faultyNode) Network(ctx context.Context) (chia.Network, error) {
	if n.fault.Load() == "on another network" {
		return chia.Testnet11, nil
	}
	return n.Source.Network(ctx)
}

func (n *faultyNode) Peak(ctx context.Context) (chain.Peak, error) {
	switch n.fault.Load() {
	case "no route":
		return chain.Peak{}, errors.New("no route")
	case "on another network":
		return chain.Peak{}, errors.New("restarting")
	case "behind":
		return chain.Peak{Height: 1}, nil
	}
	return n.Source.Peak(ctx)
}

// promptToPay starts a session, and returns when Ann is told to approve its payment.
func promptToPay(w *world, delay time.Duration) (a, b *testPlayer, p *approvalWallet) {
	a, p = w.joinWithApprovalWallet(delay)
	b = w.join("Bob", session.Options{})
	a.challenge(b, api.SessionTerms{MyBuyIn: buyIn, ChannelTimeout: 30}, nil)
	b.do(api.AnswerChallenge{ID: b.awaitIncomingChallenge().ID, Accept: true})
	const prompt = "Waiting for your wallet to pay 0.005 001 XCH. If it is asking you, approve it there."
	await(a, func(d api.Dashboard) bool { return d.StatusText == prompt })
	await(a, func(w api.Wallet) bool { return w.Prompt == prompt })
	return a, b, p
}

func TestAWalletThatTakesTwentySecondsOverEverything(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		a, b, p := promptToPay(w, 20*time.Second)
		began := time.Now()
		a.do(api.SetUI{Name: "tab", Value: "Wallet"})
		require.Zero(t, time.Since(began), "the window does not wait for the wallet")
		p.approval <- true
		a.awaitPhase(engine.Active)
		b.awaitPhase(engine.Active)
		keepDealing(a, b, 2)
		requireBothSettled(a, b, engine.ResolvedClean, 2)
		require.EqualValues(t, 1, p.prompts.Load())
	})
}

func TestAWalletThatNeverAnswersIsNotAskedAgain(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		a, b, p := promptToPay(w, 0)
		require.NotEmpty(t, a.requireSettled(engine.Failed).Cause)
		b.requireSettled(engine.Failed)
		await(a, func(l api.LogLine) bool { return strings.Contains(l.Text, "did not answer in 10 minutes") })
		a.restart()
		a.awaitFree()
		time.Sleep(time.Minute)
		require.EqualValues(t, 1, p.prompts.Load())
	})
}

func TestARestartUnderAPromptAsksForNoSecondPayment(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		a, _, p := promptToPay(w, 0)
		a.restart()
		a.requireSettled(engine.Failed)
		require.EqualValues(t, 1, p.prompts.Load())
	})
}

func TestADeclinedPromptEndsTheOpening(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		a, _, p := promptToPay(w, 0)
		p.approval <- false
		require.Contains(t, a.requireSettled(engine.Failed).Cause, "declined in the wallet")
	})
}

func TestAPromptApprovedAfterCancelIsPaidBack(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		a, _, p := promptToPay(w, 0)
		a.press(api.Cancel)
		a.awaitPhase(engine.Failed)
		time.Sleep(8 * time.Minute)
		p.approval <- true
		await(a, func(l api.LogLine) bool { return strings.Contains(l.Text, "pushed sweep") })
		await(a, func(l api.LogLine) bool { return strings.Contains(l.Text, "keys archived") })
		a.requireSettled(engine.Failed)
		require.EqualValues(t, 1, p.prompts.Load())
	})
}

func TestCancelSparesAPromptThatHasNotBeenShown(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		a, p := w.joinWithApprovalWallet(20 * time.Second)
		b := w.join("Bob", session.Options{})
		a.challenge(b, api.SessionTerms{MyBuyIn: buyIn}, nil)
		b.do(api.AnswerChallenge{ID: b.awaitIncomingChallenge().ID, Accept: true})
		a.awaitPhase(engine.WaitingForWallet)
		a.press(api.Cancel)
		await(a, func(l api.LogLine) bool { return strings.Contains(l.Text, "keys archived") })
		require.Zero(t, p.prompts.Load())
	})
}

func TestAWalletOnAnotherNetworkIsNamedAndPaysNothing(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		a, p := w.joinWithApprovalWallet(0)
		b := w.join("Bob", session.Options{})
		p.astray.Store(&chia.Testnet11)
		a.challenge(b, api.SessionTerms{MyBuyIn: buyIn}, nil)
		b.do(api.AnswerChallenge{ID: b.awaitIncomingChallenge().ID, Accept: true})
		require.Contains(t, a.requireSettled(engine.Failed).Cause, "to testnet11")
		require.Zero(t, p.prompts.Load())

		a.restart()
		shown := await(a, func(w api.Wallet) bool { return w.Problem != "" })
		require.Contains(t, shown.Problem, "home is on another network (simulator, not testnet11)")
		require.NotEmpty(t, await[api.Hub](a, nil).UnavailableReason)
	})
}

func TestABadNodeIsNamedAndPassedOverAndTheLastRaisesTheAlarm(t *testing.T) {
	for _, fault := range nodeFaults {
		inWorld(t, func(t *testing.T, w *world) {
			a, b, p := promptToPay(w, 0)
			p.approval <- true
			a.awaitPhase(engine.Active)
			b.awaitPhase(engine.Active)

			p.nodes[0].fault.Store(fault)
			await(a, func(w api.Wallet) bool { return strings.Contains(w.Sources[0].Problem, fault) && w.Sources[1].InUse })
			await(a, func(d api.Dashboard) bool {
				return strings.Contains(d.Alarm, "guarded through spare") && strings.Contains(d.Alarm, fault)
			})

			p.nodes[1].fault.Store(fault)
			alarm := a.awaitNotice(api.TopicUnguarded)
			require.True(t, alarm.Alarm)
			require.Regexp(t, "Home is .*"+fault+".*; spare is .*"+fault, alarm.Text)
			require.Contains(t, listObjects[api.Dashboard](a)[0].Alarm, "unguarded")

			p.nodes[0].fault.Store("")
			await(a, func(d api.Dashboard) bool { return d.Alarm == "" })
			require.Empty(t, listObjects[api.Notice](a))
			keepDealing(a, b, 1)
			requireBothSettled(a, b, engine.ResolvedClean, 1)
		})
	}
}

func TestAPaymentThatWasNeverAskedForIsArchived(t *testing.T) {
	inWorld(t, func(_ *testing.T, w *world) {
		a, b := w.joinPair()
		release := w.holdFrames()
		invite(b, a)
		a.awaitPhase(engine.Handshaking)
		a.do(api.DisconnectWallet{})
		release()
		a.awaitPhase(engine.WaitingForWallet)
		a.press(api.Cancel)
		await(a, func(l api.LogLine) bool { return strings.Contains(l.Text, "keys archived") })
	})
}
