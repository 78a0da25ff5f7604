package session_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hotpotato/chain"
	"hotpotato/chain/sim"
	"hotpotato/chain/wallet"
	"hotpotato/engine"
	"hotpotato/session"
	"hotpotato/session/api"
	"hotpotato/session/memhub"
	"hotpotato/session/transport"
	"hotpotato/session/wallets"
)

// rewriteInvitations has the hub alter each session proposal.
func (w *world) rewriteInvitations(alter func(*transport.Proposal)) {
	w.hub.SetInterceptor(func(parcel memhub.Packet) []memhub.Packet {
		message, _ := transport.Decode(parcel.Payload)
		if proposal, ok := message.(transport.Proposal); ok {
			alter(&proposal)
			parcel.Payload = proposal.Encode()
		}
		return []memhub.Packet{parcel}
	})
}

func invite(a, b *testPlayer) {
	a.t.Helper()
	a.challenge(b, api.SessionTerms{MyBuyIn: a.buyIn}, nil)
	b.do(api.AnswerChallenge{ID: b.awaitIncomingChallenge().ID, Accept: true})
}

func TestChallengingEachOtherAtOnceOpensOneSession(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		a, b := w.joinPair()
		a.challenge(b, api.SessionTerms{MyBuyIn: 500, TheirBuyIn: 900}, nil)
		b.challenge(a, api.SessionTerms{MyBuyIn: 700}, nil)
		toA, toB := a.awaitIncomingChallenge(), b.awaitIncomingChallenge()
		b.do(api.AnswerChallenge{ID: toB.ID, Accept: true})
		_ = a.try(api.AnswerChallenge{ID: toA.ID, Accept: true}) // too late, whether or not Ann has heard yet

		require.EqualValues(t, 500, a.awaitPhase(engine.Active).LocalBalance)
		require.EqualValues(t, 900, b.awaitPhase(engine.Active).LocalBalance)
		for _, s := range []*testPlayer{a, b} {
			require.Empty(t, listObjects[api.Challenge](s))
			require.Empty(t, listObjects[api.Choice](s))
			require.Empty(t, listObjects[api.Notice](s))
		}
	})
}

func TestChallengesThatComeToNothing(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		a, b := w.joinPair()
		terms := api.SessionTerms{MyBuyIn: buyIn}
		await(a, func(p api.LobbyPlayer) bool { return p.UnavailableReason == "" })
		requireField(t, "player", a.try(api.SendChallenge{Player: "nobody", Terms: terms}))
		requireField(t, "my_buy_in", a.try(api.SendChallenge{Player: b.id}))
		requireField(t, "my_buy_in", a.try(api.SendChallenge{Player: b.id, Terms: api.SessionTerms{MyBuyIn: wallet.StartingBalance}}))
		requireField(t, "stake", a.try(api.SendChallenge{Player: b.id, Terms: api.SessionTerms{MyBuyIn: 99}, First: &poker}))

		a.challenge(b, terms, nil)
		a.do(api.CancelChallenge{})
		a.challenge(b, terms, nil)
		require.Len(t, listObjects[api.Challenge](a), 1, "the end of the first challenge is not that of the second")
		require.Len(t, listObjects[api.Challenge](b), 1)
		b.do(api.AnswerChallenge{ID: b.awaitIncomingChallenge().ID})
		a.do(api.Dismiss{Notice: a.awaitNotice(api.TopicChallenge).ID})

		settings := await[api.Settings](b, nil)
		settings.Blocked = []string{a.id}
		b.do(api.SetSettings{Settings: settings})
		a.challenge(b, terms, nil)
		a.awaitNotice(api.TopicChallenge)
		require.Empty(t, listObjects[api.Challenge](b))
		require.True(t, listObjects[api.LobbyPlayer](b)[0].Blocked)
	})
}

func TestAnOpenChallengeDoesNotOutliveTheConnection(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		a, b := w.join("Ann", session.Options{Dir: t.TempDir()}), w.join("Bob", session.Options{})
		a.challenge(b, api.SessionTerms{MyBuyIn: buyIn}, nil)
		a.restart()
		a.awaitNotice(api.TopicChallenge)
		require.Empty(t, listObjects[api.Challenge](b))
		a.awaitFree()
		openSession(a, b, nil)
	})
}

func TestChangedTermsAreAskedAgain(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		a, b := w.joinPair()
		w.rewriteInvitations(func(p *transport.Proposal) { p.ResponderAmount *= 2 })
		invite(a, b)
		require.Equal(t, 2*buyIn, a.awaitChoice(api.TopicConsent).Session.MyBuyIn)
		require.Empty(t, listObjects[api.Dashboard](a))
		a.answer(api.TopicConsent, api.No)
		require.Contains(t, b.requireSettled(engine.Failed).Cause, "declined")

		// The hellos carry the terms too, so the hub's lie fails even if the player falls for it.
		b.awaitFree()
		invite(a, b)
		a.answer(api.TopicConsent, api.Yes)
		require.NotEmpty(t, a.requireSettled(engine.Failed).Cause)
		b.requireSettled(engine.Failed)

		w.hub.SetInterceptor(nil)
		openSession(a, b, nil)
	})
}

func TestAnInvitationThatLostItsWayIsAskedAbout(t *testing.T) {
	inWorld(t, func(_ *testing.T, w *world) {
		a, b := w.joinPair()
		release := w.holdFrames()
		invite(a, b)
		a.awaitNotice(api.TopicChallenge) // her yes has lapsed
		release()
		a.answer(api.TopicConsent, api.Yes)
		a.awaitPhase(engine.Active)
		b.awaitPhase(engine.Active)
	})
}

func TestAnInvitedPlayerIsToldWhoMustUpdate(t *testing.T) {
	for name, expected := range map[string]string{"hotpotato/1": "and must update it", "hotpotato/3": "you must update yours"} {
		inWorld(t, func(t *testing.T, w *world) {
			w.rewriteInvitations(func(p *transport.Proposal) { p.Protocol = name })
			a, b := w.joinPair()
			invite(a, b)
			require.Contains(t, a.awaitNotice(api.TopicChallenge).Text, expected)
			b.requireSettled(engine.Failed)
		})
	}
}

func TestBothAreToldOfAMismatch(t *testing.T) {
	for want, alter := range map[string]func(*transport.Proposal){
		"different protocols": func(p *transport.Proposal) { p.Protocol = "" },
		"different networks":  func(p *transport.Proposal) { p.Network += "0" },
	} {
		inWorld(t, func(t *testing.T, w *world) {
			w.rewriteInvitations(alter)
			a, b := w.joinPair()
			invite(a, b)
			require.Contains(t, a.awaitNotice(api.TopicChallenge).Text, want)
			require.Contains(t, b.awaitNotice(api.TopicChannel).Text, want)
			b.requireSettled(engine.Failed)
			a.awaitFree()
		})
	}
}

func TestTheLobbyShowsWhoIsOnAnotherNetwork(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		elsewhere := wallets.Simulator{Source: newWorld(t, time.Hour).chain}
		a, b := w.join("Ann", session.Options{}), w.join("Bob", session.Options{Wallets: []wallets.Kind{elsewhere}})
		for _, s := range []*testPlayer{a, b} {
			await(s, func(p api.LobbyPlayer) bool {
				return p.UnavailableReason == "this player's wallet is on another network"
			})
		}
	})
}

// promptedWallet sends by itself, as a real wallet does, once a person has answered its prompt.
type promptedWallet struct {
	wallets.Simulator
	chain.Wallet
	node    *sim.Node
	prompts chan chan bool
}

func (w *world) promptedWallet() *promptedWallet {
	return &promptedWallet{Source: w.chain, node: w.chain, prompts: make(chan chan bool, 2)}
}

func (p *promptedWallet) Connect(_ context.Context, config wallets.Config, source chain.Source, _ func(string, string)) (chain.Wallet, error) {
	p.Wallet = wallet.NewPractice(config.Seed, source)
	return p, nil
}

func (*promptedWallet) SignsOnly() bool { return false }

func (p *promptedWallet) Pay(ctx context.Context, request chain.PaymentRequest) (chain.Payment, error) {
	answer := make(chan bool, 1)
	p.prompts <- answer
	select {
	case <-ctx.Done():
		return chain.Payment{}, ctx.Err()
	case approved := <-answer:
		if !approved {
			return chain.Payment{}, fmt.Errorf("the request was rejected: %w", chain.ErrNotPaid)
		}
	}
	request.Expiry = 1 << 30
	payment, err := p.Wallet.Pay(ctx, request)
	if err == nil {
		_, err = p.node.Push(ctx, *payment.Bundle)
	}
	return chain.Payment{Coin: payment.Coin}, err
}

func TestWalletPrompts(t *testing.T) {
	for name, then := range map[string]func(t *testing.T, a, b *testPlayer, answer chan bool){
		"approved slowly": func(_ *testing.T, a, b *testPlayer, answer chan bool) {
			time.Sleep(20 * time.Second)
			answer <- true
			a.awaitPhase(engine.Active)
			b.awaitPhase(engine.Active)
		},
		"rejected": func(t *testing.T, a, b *testPlayer, answer chan bool) {
			answer <- false
			require.Contains(t, a.requireSettled(engine.Failed).Cause, "rejected")
			b.requireSettled(engine.Failed)
		},
		"approved after Cancel": func(_ *testing.T, a, b *testPlayer, answer chan bool) {
			a.press(api.Cancel)
			a.awaitFree()
			b.awaitPhase(engine.Failed)
			answer <- true
			await(a, func(log api.LogLine) bool { return strings.Contains(log.Text, "pushed sweep") })
			time.Sleep(time.Minute)
			listObjects[api.Wallet](a)
			a.awaitBalance(wallet.StartingBalance)
		},
		"lost in a restart": func(_ *testing.T, a, b *testPlayer, _ chan bool) {
			a.restart()
			a.awaitPhase(engine.Failed)
			b.requireSettled(engine.Failed)
		},
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, func(t *testing.T, w *world) {
				prompted := w.promptedWallet()
				a := w.join("Ann", session.Options{Dir: t.TempDir(), Wallets: []wallets.Kind{prompted}})
				b := w.join("Bob", session.Options{})
				invite(a, b)
				then(t, a, b, <-prompted.prompts)
				require.Empty(t, prompted.prompts, "the wallet must be asked only once")
			})
		})
	}
}
