package session_test

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hotpotato/chain"
	"hotpotato/chain/wallet"
	"hotpotato/engine"
	"hotpotato/engine/chia"
	"hotpotato/session"
	"hotpotato/session/api"
	"hotpotato/session/wallets"
)

// A polledWallet is a funded wallet whose polled balance stays as the test has set it.
type polledWallet struct {
	wallets.Simulator
	*wallet.Practice
	reading      atomic.Pointer[chain.BalanceReading]
	unresponsive atomic.Bool
}

func joinWithPolledWallet(w *world, reading chain.BalanceReading) (*testPlayer, *polledWallet) {
	polled := &polledWallet{Source: w.chain, Practice: wallet.NewPractice([32]byte{8}, w.chain)}
	balance, err := polled.Practice.Balance(w.ctx)
	for ; err == nil && balance == 0; balance, err = polled.Practice.Balance(w.ctx) {
		time.Sleep(time.Second)
	}
	require.NoError(w.t, err)
	polled.reading.Store(&chain.BalanceReading{Amount: balance, ReadAt: time.Now()})
	player := w.join("Ann", session.Options{Wallets: []wallets.Kind{polled}})
	polled.reading.Store(&reading)
	await(player, func(v api.Wallet) bool { return v.Balance == reading.Amount })
	return player, polled
}

func (p *polledWallet) Connect(context.Context, wallets.Config, chain.Source, func(string, string)) (chain.Wallet, error) {
	return p, nil
}

func (p *polledWallet) LastBalance() (chain.BalanceReading, error) { return *p.reading.Load(), nil }

func (p *polledWallet) Balance(ctx context.Context) (chia.Mojos, error) {
	if p.unresponsive.Load() {
		<-ctx.Done()
		return 0, ctx.Err()
	}
	amount, err := p.Practice.Balance(ctx)
	p.reading.Store(&chain.BalanceReading{Amount: amount, ReadAt: time.Now()})
	return amount, err
}

func TestAnUnansweredWalletStaysConnectedAndShowsItsBalancesAge(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		readAt := time.Now()
		ann, polled := joinWithPolledWallet(w, chain.BalanceReading{Amount: 1, ReadAt: readAt})
		polled.unresponsive.Store(true)
		bob := w.join("Bob", session.Options{})
		shown := await(ann, func(v api.Wallet) bool { return v.BalanceNote == "The balance was read 7 minutes ago." })
		require.Equal(t, []any{api.Connected, "", readAt}, []any{shown.Link, shown.Problem, shown.BalanceReadAt})

		err := ann.Do(w.ctx, api.SendChallenge{Player: bob.id, Terms: api.SessionTerms{MyBuyIn: buyIn}})
		require.ErrorContains(t, err, "did not answer in 15 seconds")
		require.Equal(t, api.Connected, api.Current[api.Wallet](ann.Player).Link)
	})
}

func TestTheWalletIsAskedAgainBeforeAChallengeIsRefused(t *testing.T) {
	for _, annChallenges := range []bool{true, false} {
		inWorld(t, func(_ *testing.T, w *world) {
			challenger, _ := joinWithPolledWallet(w, chain.BalanceReading{ReadAt: time.Now().Add(-time.Hour)})
			target := w.join("Bob", session.Options{})
			if !annChallenges {
				challenger, target = target, challenger
			}
			challenger.challenge(target, api.SessionTerms{MyBuyIn: buyIn}, nil)
			target.do(api.AnswerChallenge{ID: target.awaitIncomingChallenge().ID, Accept: true})
			challenger.awaitPhase(engine.Active)
		})
	}
}

func TestTheWalletIsAskedAgainBeforeAPaymentIsRefused(t *testing.T) {
	inWorld(t, func(_ *testing.T, w *world) {
		ann, polled := joinWithPolledWallet(w, chain.BalanceReading{})
		bob := w.join("Bob", session.Options{})
		ann.challenge(bob, api.SessionTerms{MyBuyIn: buyIn}, nil)
		polled.reading.Store(&chain.BalanceReading{ReadAt: time.Now().Add(-time.Hour)})
		await(ann, func(v api.Wallet) bool { return v.Balance == 0 })
		bob.do(api.AnswerChallenge{ID: bob.awaitIncomingChallenge().ID, Accept: true})
		ann.awaitPhase(engine.Active)
	})
}

func TestABalanceThatCannotBeSpentIsExplained(t *testing.T) {
	inWorld(t, func(_ *testing.T, w *world) {
		ann, polled := joinWithPolledWallet(w, chain.BalanceReading{})
		polled.reading.Store(&chain.BalanceReading{ReadAt: time.Now(), Problem: "its key is watch-only"})
		await(ann, func(h api.Hub) bool { return strings.Contains(h.UnavailableReason, "watch-only") })
		await(ann, func(v api.Wallet) bool { return strings.HasSuffix(v.BalanceNote, "ago. Its key is watch-only.") })
	})
}

type rateLimitedKind struct {
	wallets.Simulator
	connectCount atomic.Int32
}

func (k *rateLimitedKind) Connect(context.Context, wallets.Config, chain.Source, func(string, string)) (chain.Wallet, error) {
	k.connectCount.Add(1)
	return nil, fmt.Errorf("too many requests; %w", chain.ErrRetryLater)
}

func TestARefusedConnectionIsRetriedWithBackoff(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		kind := &rateLimitedKind{Source: w.chain}
		ann := w.openPlayer("Ann", session.Options{Wallets: []wallets.Kind{kind}})
		ann.do(api.ConnectWallet{Kind: api.SimulatorWallet})
		await(ann, func(v api.Wallet) bool { return strings.Contains(v.Problem, "too many requests") })
		time.Sleep(5 * time.Minute)
		require.EqualValues(t, 4, kind.connectCount.Load())
	})
}
