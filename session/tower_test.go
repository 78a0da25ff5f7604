package session_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hotpotato/chain/sim"
	"hotpotato/cheat"
	"hotpotato/engine"
	"hotpotato/engine/chia"
	"hotpotato/engine/puzzles"
	"hotpotato/engine/referee"
	"hotpotato/games/spacepoker"
	"hotpotato/session"
	"hotpotato/session/api"
	"hotpotato/session/memhub"
	"hotpotato/session/table"
	"hotpotato/tower"
	"hotpotato/tower/towertest"
)

func (s *testPlayer) awaitCovered() {
	s.t.Helper()
	await(s, func(d api.Dashboard) bool { return d.Covered })
}

func (s *testPlayer) awaitCoverageText(expected string) api.Dashboard {
	s.t.Helper()
	return await(s, func(d api.Dashboard) bool { return strings.Contains(d.CoverageText, expected) })
}

// foldHand plays a hand of Space Poker in which loser folds, and loses a tenth of the world's stake.
func foldHand(winner, loser *testPlayer) {
	isOver := hands(winner.dashboard().Hands + 1)
	loser.propose(api.HandTerms{Game: "spacepoker", Stake: loser.hand.Stake, Unit: loser.hand.Stake / 10})
	winner.answer(api.TopicProposal, api.Yes)
	for !isOver(winner.dashboard()) || !isOver(loser.dashboard()) {
		for player, preferred := range map[*testPlayer]referee.Action{winner: spacepoker.Raise(loser.hand.Stake / 10), loser: spacepoker.Fold} {
			if table := getOldest[api.Table](player); table.ActionRequired && player.try(api.Play{State: table.State, Action: preferred}) != nil {
				player.do(chooseMove(table))
			}
		}
	}
}

// A coveredTable has an honest player who has won a hand and is covered, and a cheater.
type coveredTable struct {
	tower           *towertest.Tower
	honest, cheater *testPlayer
	replayer        *cheat.Replayer
	// honestKeys and cheaterKeys stand for what a colluding tower and the cheater know.
	honestKeys, cheaterKeys *keyRecorder
}

// A keyRecorder keeps a channel's keys, and leaves its behaviour to Role.
type keyRecorder struct {
	*cheat.Role
	latest atomic.Pointer[engine.Introspection]
}

func (r *keyRecorder) Tamper(channel *engine.Channel, output *engine.Output) {
	if introspection, ok := channel.Introspect(); ok {
		r.latest.Store(&introspection)
	}
	r.Role.Tamper(channel, output)
}

func (w *world) openCoveredTable(isChallenger, hasPotato bool) coveredTable {
	c := coveredTable{tower: towertest.Start(w.t, w.chain), replayer: cheat.NewReplayer()}
	c.honestKeys, c.cheaterKeys = &keyRecorder{Role: &cheat.Role{}}, &keyRecorder{Role: &c.replayer.Role}
	c.honest = w.join("Ann", session.Options{Dir: w.t.TempDir(), Cheat: c.honestKeys, TowerTransport: c.tower.Transport})
	c.cheater = w.join("Bob", session.Options{Cheat: c.cheaterKeys})
	if isChallenger {
		openSession(c.honest, c.cheater, nil)
	} else {
		openSession(c.cheater, c.honest, nil)
	}
	foldHand(c.honest, c.cheater)
	c.honest.awaitCovered()
	if !hasPotato {
		c.honest.propose(w.hand)
		c.cheater.awaitChoice(api.TopicProposal)
	}
	dashboard := c.honest.dashboard()
	require.True(w.t, dashboard.Covered)
	require.Equal(w.t, hasPotato, dashboard.Potato)
	return c
}

func (c coveredTable) requirePaidInFull() {
	receipt := c.honest.requireSettled(engine.ResolvedUnrolled)
	require.Equal(c.honest.t, c.honest.buyIn+c.honest.hand.Stake/10, receipt.Payout)
}

func TestAnAbsentPlayerIsPaidInFullWhicheverStateIsPublished(t *testing.T) {
	for _, isChallenger := range []bool{false, true} {
		for _, hasPotato := range []bool{false, true} {
			t.Run(fmt.Sprintf("challenger %t, potato %t", isChallenger, hasPotato), func(t *testing.T) {
				t.Parallel()
				breakCount := 0
				for index, isLatest := 0, false; !isLatest; index++ {
					inMainnetWorld(t, func(t *testing.T, w *world) {
						c := w.openCoveredTable(isChallenger, hasPotato)
						// The count varies a little between runs, with who asks for the potato first.
						lastIndex := c.replayer.CountStates() - 1
						isLatest = index >= lastIndex
						require.NoError(t, c.honest.Close())
						c.replayer.Publish(min(index, lastIndex))
						require.NoError(t, w.chain.Farm(1))
						c.cheater.awaitPhase(engine.Unrolling)
						// The cheater has the timeout, and then some blocks in which to finish.
						for _, blockCount := range []uint32{3, 3, engine.DefaultTimeout(chia.Mainnet), 3, 3, 10_000, 3} {
							synctest.Wait()
							require.NoError(t, w.chain.Farm(blockCount))
						}
						synctest.Wait()
						isBroken := c.tower.Stats().Breaks.Confirmed == 1
						require.Equal(t, isBroken, c.cheater.dashboard().Phase == engine.Unrolling)

						c.honest.open()
						c.requirePaidInFull()
						title := c.honest.awaitNotice(api.TopicAbsence).Title
						require.Equal(t, isBroken, strings.Contains(title, "watchtower stopped"), title)
						if isBroken {
							breakCount++
						}
					})
				}
				require.GreaterOrEqual(t, breakCount, 3)
			})
		}
	}
}

func TestAnOnlinePlayerIsPaidInFullWhateverTheTowerDoes(t *testing.T) {
	faults := map[string]func(c coveredTable){
		"dead": func(c coveredTable) {
			c.tower.Hang()
		},
		"lying": func(c coveredTable) { c.tower.DropPushes() },
		// The cheater signs a junk state for the tower, which then breaks the latch of any state.
		"colluding": func(c coveredTable) {
			honest := c.honestKeys.latest.Load()
			channel := tower.Channel{Puzzle: honest.Puzzle, Coin: honest.Coin, Side: int(honest.Config.Side)}
			junk := puzzles.SignedState{Sequence: 1 << 40}
			junk.Signature = c.cheaterKeys.latest.Load().Keys.State.Sign(junk.Digest(honest.Puzzle.ID))
			record := tower.NewClient(memhub.Address, c.tower.Transport).OpenRecord(honest.Keys.Tower)
			_, err := record.Store(c.honest.ctx, channel, tower.Update{Proof: junk.Proof()})
			require.NoError(c.honest.t, err)
		},
	}
	for name, inject := range faults {
		for _, isStale := range []bool{false, true} {
			t.Run(fmt.Sprintf("%s, stale %t", name, isStale), func(t *testing.T) {
				t.Parallel()
				inMainnetWorld(t, func(_ *testing.T, w *world) {
					c := w.openCoveredTable(true, true)
					inject(c)
					if isStale {
						c.replayer.Publish(0)
					} else {
						c.replayer.Publish(c.replayer.CountStates() - 1)
					}
					c.requirePaidInFull()
				})
			})
		}
	}
}

func TestTheDashboardFollowsTheCoverage(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		watchtower := towertest.Start(w.t, w.chain)
		a := w.join("Ann", session.Options{Dir: t.TempDir(), TowerTransport: watchtower.Transport})
		b := w.join("Bob", session.Options{})
		openSession(a, b, nil)
		a.awaitCovered()
		require.Zero(t, b.dashboard().Coverage, "practice has no towers")
		safety := getOldest[api.Safety](a)
		require.True(t, safety.Covered)
		require.Equal(t, table.MaxCoveredBlocks*sim.DefaultBlockTime, safety.MaxCoveredDuration)

		foldHand(b, a)
		require.False(t, a.dashboard().Covered, "no earlier state pays less, but the tower has yet to hear of the hand")
		a.awaitCovered()
		balance := a.dashboard().LocalBalance

		startHand(a, b)
		require.Equal(t, w.hand.Stake, a.awaitCoverageText("cannot play a hand").Uncovered)
		safety = getOldest[api.Safety](a)
		require.False(t, safety.Covered)
		require.Equal(t, balance-w.hand.Stake, safety.CoveredAmount)
		play(hands(2), a, b)
		foldHand(a, b)
		b.propose(w.hand)
		a.awaitChoice(api.TopicProposal)
		require.False(t, a.dashboard().Covered)
		a.awaitCovered() // although a proposal awaits its answer

		watchtower.Intercept(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) })
		require.Equal(t, a.dashboard().LocalBalance, a.awaitCoverageText("cannot be reached").Uncovered)
		a.restart()
		a.awaitCoverageText("cannot be reached")
		watchtower.Intercept(watchtower.ServeHTTP)
		a.awaitCovered()

		settings := getOldest[api.Settings](a)
		settings.SkipHubTower = true
		a.do(api.SetSettings{Settings: settings})
		a.awaitCoverageText("there is no watchtower")
		settings.Towers = []string{"ftp://tower.test"}
		requireField(t, "towers", a.try(api.SetSettings{Settings: settings}))
		settings.Towers = []string{"HTTP://Tower.test/", "http://tower.test:80"}
		a.do(api.SetSettings{Settings: settings})
		a.awaitCovered()
		require.Equal(t, []string{"http://tower.test"}, getOldest[api.Settings](a).Towers)
	})
}

func TestATowerGetsOneUpdateASecondAndNeverHoldsUpPlay(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		watchtower := towertest.Start(w.t, w.chain)
		updateTimes := make(chan time.Time, 100)
		watchtower.Intercept(func(w http.ResponseWriter, r *http.Request) {
			assert.Equal(t, "tower.test", r.Host, "Options.Towers replaces the hub's")
			if r.URL.Path == tower.PathPrefix+"update" {
				updateTimes <- time.Now()
			}
			watchtower.ServeHTTP(w, r)
		})
		a := w.join("Ann", session.Options{Towers: []string{"http://tower.test"}, TowerTransport: watchtower.Transport})
		b := w.join("Bob", session.Options{})
		openSession(a, b, nil)
		a.awaitCovered()
		for handCount := range 12 {
			if handCount == 10 {
				watchtower.Hang()
			}
			time.Sleep(600 * time.Millisecond)
			start := time.Now()
			startHand(a, b)
			play(hands(handCount+1), a, b)
			require.Zero(t, time.Since(start))
		}
		require.Greater(t, len(updateTimes), 4)
		for previous := <-updateTimes; len(updateTimes) > 0; {
			next := <-updateTimes
			require.GreaterOrEqual(t, next.Sub(previous), time.Second)
			previous = next
		}
	})
}
