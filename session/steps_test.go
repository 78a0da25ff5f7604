package session_test

import (
	"math/rand/v2"
	"slices"
	"sync"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"hotpotato/engine"
	"hotpotato/engine/chia"
	"hotpotato/games"
	"hotpotato/games/catalog"
	"hotpotato/session/api"
	"hotpotato/session/memhub"
)

// A stepper takes two players through a session in the smallest steps: one decision, one trip
// through the hub, or one block. Each step follows from what the players show, so anything may
// happen to them in between.
type stepper struct {
	*world
	a, b  *testPlayer
	game  games.Game
	hands int
	// dispute has a go on chain once the last hand is under way.
	dispute bool

	random *rand.Rand
	hushed int // steps since the last decision or block

	mu     sync.Mutex
	posted []memhub.Packet
}

// longestExchange is more trips through the hub than players take without a decision or a block.
const longestExchange = 6

func (w *world) stepper(a, b *testPlayer, game games.Game, hands int) *stepper {
	s := &stepper{world: w, a: a, b: b, game: game, hands: hands, random: rand.New(rand.NewPCG(1, 2))}
	synctest.Wait()
	w.chain.SetAutoFarming(false)
	w.hub.SetInterceptor(func(parcel memhub.Packet) []memhub.Packet {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.posted = append(s.posted, parcel)
		return nil
	})
	return s
}

// run calls between after each step, until both players have their money.
func (s *stepper) run(between func()) {
	s.t.Helper()
	s.runUntil(func() bool {
		between()
		return hasFundsReturned(s.a.dashboard()) && hasFundsReturned(s.b.dashboard())
	})
}

func (s *stepper) runUntil(done func() bool) {
	s.t.Helper()
	for steps := 0; ; steps++ {
		if synctest.Wait(); done() {
			return
		}
		require.Less(s.t, steps, 2000, "the session is stuck")
		s.step()
	}
}

func (s *stepper) step() {
	synctest.Wait()
	switch due := len(s.pending()) > 0 && s.hushed < longestExchange; {
	case due && s.random.IntN(4) > 0:
		s.deliver()
	case s.decide(s.a) || s.decide(s.b):
		s.hushed = 0
	case due:
		s.deliver()
	default:
		s.hushed = 0
		blocks := uint32(1)
		if s.a.dashboard().Awaited == engine.AwaitFinality && s.b.dashboard().Awaited == engine.AwaitFinality {
			blocks = engine.FinalityDepth / 2 // all alike
		}
		require.NoError(s.t, s.chain.Farm(blocks))
		time.Sleep(time.Second)
	}
}

func (s *stepper) pending() []memhub.Packet {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.posted)
}

func (s *stepper) withdraw(match func(memhub.Packet) bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.posted = slices.DeleteFunc(s.posted, match)
}

func (s *stepper) deliver() {
	posted := s.pending()
	s.withdraw(func(memhub.Packet) bool { return true })
	s.hushed++
	for _, parcel := range posted {
		s.hub.Inject(parcel)
	}
}

// decide takes the player's next decision, and reports whether there was one.
func (s *stepper) decide(player *testPlayer) bool {
	action := s.decision(player)
	if action != nil {
		player.do(action)
	}
	return action != nil
}

func (s *stepper) decision(player *testPlayer) api.Action {
	d, table, between := player.dashboard(), getOldest[api.Table](player), getOldest[api.BetweenHands](player)
	choices := listObjects[api.Choice](player)
	leads := player == s.a
	switch {
	case getOldest[api.Safety](player).StorageError != "":
	case len(choices) > 0:
		return api.Answer{Choice: choices[0].ID, Option: api.Yes}
	case table.ActionRequired && leads && s.dispute && d.Phase == engine.Active && table.Number == s.hands:
		return api.Press{Session: d.Session, Button: api.GoOnChain}
	case table.ActionRequired:
		return api.Play{State: table.State, Action: s.game.ChooseBotAction(games.Fixed, table.Table, s.random)}
	case !leads || between.State == "" || between.LocalProposal != nil:
	case d.Hands < s.hands:
		return api.Propose{State: between.State, Terms: handOf(s.game)}
	default:
		return api.Press{Session: d.Session, Button: api.CashOut}
	}
	return nil
}

func handOf(game games.Game) api.HandTerms {
	terms := game.DefaultTerms(1000)
	return api.HandTerms{Game: terms.Game, Stake: terms.Stake, Unit: terms.Unit}
}

func (s *stepper) end() engine.Phase {
	if s.dispute {
		return engine.ResolvedUnrolled
	}
	return engine.ResolvedClean
}

// getOldest gives the oldest object of a kind as it is shown now, or the zero one.
func getOldest[T api.Object](s *testPlayer) (object T) {
	if all := listObjects[T](s); len(all) > 0 {
		return all[0]
	}
	return object
}

func (s *testPlayer) dashboard() api.Dashboard { return getOldest[api.Dashboard](s) }

// A scenario is a game, and how its session ends.
type scenario struct {
	game    games.Game
	dispute bool
}

func listScenarios() map[string]scenario {
	all := map[string]scenario{}
	for _, game := range catalog.Standard() {
		all[game.Info().Name] = scenario{game, false}
		all[game.Info().Name+" in dispute"] = scenario{game, true}
	}
	return all
}

// startScenario agrees a session of two hands, and gives it before its first frame has travelled.
func (w *world) startScenario(p scenario, a, b *testPlayer) *stepper {
	s := w.stepper(a, b, p.game, 2)
	s.dispute = p.dispute
	invite(a, b)
	synctest.Wait()
	return s
}

// sumHistory adds up the player's history, and checks that it holds each hand once.
func (s *testPlayer) sumHistory(hands int) (net chia.Mojos) {
	played, err := s.Games(s.ctx, api.Query{OldestFirst: true})
	require.NoError(s.t, err)
	var numbers []int
	for _, game := range played {
		net, numbers = net+chia.Mojos(game.Net), append(numbers, game.Number)
	}
	require.Len(s.t, slices.Compact(numbers), hands)
	require.Zero(s.t, len(played)%hands)
	return net
}
