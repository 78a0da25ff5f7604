package session_test

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hotpotato/engine"
	"hotpotato/engine/referee"
	"hotpotato/session"
	"hotpotato/session/api"
	"hotpotato/session/memhub"
	"hotpotato/session/store"
)

func TestMistakesNameTheirFieldAndChangeNothing(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		a := w.join("Ann", session.Options{})
		before := listDurableState(a)
		changed := func(change func(*api.Settings)) api.Action {
			settings := await[api.Settings](a, nil)
			change(&settings)
			return api.SetSettings{Settings: settings}
		}
		for field, action := range map[string]api.Action{
			"address": api.ConnectHub{Address: "ftp://localhost", Alias: "Anne"},
			"alias":   api.SetAlias{Alias: " \u202e\n"},
			"kind":    api.ConnectWallet{Kind: "paper"},
			"node":    api.ConnectWallet{Kind: api.SimulatorWallet, Fields: map[string]string{api.NodeField: "no url"}},
			"value":   api.SetUI{Name: "draft", Value: strings.Repeat("x", 1<<20)},
			"window":  changed(func(s *api.Settings) { s.Window = 29 }),
			"fee":     changed(func(s *api.Settings) { s.Fee = s.Reserve }),
			"volume":  changed(func(s *api.Settings) { s.Volume = float32(math.NaN()) }),
		} {
			requireField(t, field, a.try(action))
		}
		require.Equal(t, before, listDurableState(a))
	})
}

func TestAClosedPlayerSaysSo(t *testing.T) {
	player, err := session.Open(session.Options{})
	require.NoError(t, err)
	require.NoError(t, player.Close())
	require.ErrorIs(t, player.Do(t.Context(), api.StartOver{}), api.ErrClosed)
	_, err = player.Subscribe().Next(t.Context())
	require.ErrorIs(t, err, api.ErrClosed)
}

func TestAnUnreadableSessionIsRefusedAndLeftAsItIs(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		disk := durableStore{&watchedStore{Store: store.NewInMemory()}}
		a := w.join("Ann", session.Options{Store: disk})
		openSession(a, w.join("Bob", session.Options{}), nil)
		require.NoError(t, a.Close())
		for group, records := range disk.Load() {
			require.NoError(t, disk.Commit(store.Batch{Groups: map[string]store.Records{group: {"junk": {1}}}}))
			commits := disk.commits.Load()
			_, err := session.Open(a.options)
			require.ErrorIs(t, err, store.ErrDamaged, group)
			require.Equal(t, commits, disk.commits.Load())
			require.NoError(t, disk.Commit(store.Batch{Groups: map[string]store.Records{group: records}}))
		}
	})
}

func TestEveryObjectIsJSONWithAmountsAsText(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		a, b := w.openActiveSession()
		startHand(a, b)
		play(hands(1), a, b)
		b.propose(poker)
		a.awaitChoice(api.TopicProposal)
		snapshot, err := a.Subscribe().Next(w.ctx)
		require.NoError(t, err)
		text, err := json.Marshal(snapshot)
		require.NoError(t, err)
		require.Contains(t, string(text), `"my_buy_in":"1000000"`)
		require.NotRegexp(t, `"(mine|theirs|stake|pot|net|profit|balance|fee|reserve|in_play|at_risk|max_stake)":-?\d`, string(text))
	})
}

func TestASeedRepeatsTheDeals(t *testing.T) {
	var runs [2][]api.Outcome
	for i := range runs {
		inWorld(t, func(_ *testing.T, w *world) {
			a := w.join("Ann", session.Options{Entropy: rand.NewChaCha8([32]byte{1})})
			b := w.join("Bob", session.Options{Entropy: rand.NewChaCha8([32]byte{2})})
			openSession(a, b, nil)
			keepDealing(a, b, 12)
			runs[i] = listObjects[api.Table](a)[0].Recent
		})
	}
	require.Len(t, runs[0], 12)
	require.Equal(t, runs[0], runs[1])
}

// tamperFunc is a cheat that only rewrites outputs.
type tamperFunc func(*engine.Channel, *engine.Output)

func (t tamperFunc) Tamper(channel *engine.Channel, output *engine.Output) { t(channel, output) }
func (tamperFunc) Catalog(honest referee.Catalog) referee.Catalog          { return honest }
func (tamperFunc) Frames() [][]byte                                        { return nil }

func TestAnInvalidMessageSendsTheChannelOnChain(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		var cheating atomic.Bool
		a := w.join("Ann", session.Options{})
		b := w.join("Bob", session.Options{Cheat: tamperFunc(func(_ *engine.Channel, output *engine.Output) {
			if cheating.Load() && len(output.Messages) > 0 {
				output.Messages[0] = []byte("nonsense")
			}
		})})
		openSession(a, b, nil)
		cheating.Store(true)
		b.propose(poker)
		require.True(t, a.awaitNotice(api.TopicChannel).Alarm)
		receipt := a.requireSettled(engine.ResolvedUnrolled)
		require.Equal(t, buyIn, receipt.Payout)
		require.NotEmpty(t, receipt.Cause)
	})
}

func TestAStalledCloseOffersAWayOut(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		a, b := w.openActiveSession()
		require.NoError(t, b.Close()) // its agree would end the session at once
		mainButton := func() api.ButtonID { return listObjects[api.Dashboard](a)[0].Buttons[0].ID }
		w.hub.SetInterceptor(func(memhub.Packet) []memhub.Packet { return nil })
		require.Equal(t, api.CashOut, mainButton())
		a.press(api.CashOut)
		require.Equal(t, api.Waiting, mainButton())
		time.Sleep(11 * time.Second)
		require.Equal(t, api.GoOnChain, mainButton())

		a.press(api.GoOnChain)
		a.answer(api.TopicGoOnChain, api.Yes)
		require.Equal(t, api.Waiting, mainButton())
		time.Sleep(125 * time.Second)
		require.Equal(t, api.Abandon, mainButton())
		a.press(api.Abandon)
		require.Contains(t, a.awaitChoice(api.TopicAbandon).Text, "1 000 000 mojos")
		a.answer(api.TopicAbandon, api.Yes)
		require.Empty(t, listObjects[api.Dashboard](a))
		earlier := await(a, func(e api.BackgroundSession) bool { return e.Receipt != nil && e.Receipt.FundsReturned })
		require.Equal(t, buyIn, earlier.Receipt.Payout)
	})
}
