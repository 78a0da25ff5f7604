package enginetest

import (
	"context"
	"math/rand/v2"

	"github.com/stretchr/testify/require"

	"hotpotato/chain/sim"
	"hotpotato/cheat"
	"hotpotato/engine"
	"hotpotato/engine/chia"
	"hotpotato/engine/protocol"
	"hotpotato/engine/referee"
	"hotpotato/games"
	"hotpotato/games/catalog"
)

// simulatedTimeouts, in blocks, leave room for one fault before any deadline, and faults come no
// closer together than this. That is the protocol's safety condition: spends confirm in time.
var simulatedTimeouts = map[sim.Rules]uint32{sim.FreeRules: 9, sim.MainnetRules: 36}

// A Simulation is one session in which a seed picks everything: moves, the order of deliveries,
// the protocol version, watchtowers, lost disks, lost pushes, time offline, restarts, blocks, reorgs, fee spikes and
// cheats, and under mainnet rules also pinned bundles and lying chain sources.
type Simulation struct {
	*Table
	// Cheat names what Cheater does, if anything.
	Cheat   string
	Cheater *Player

	// Faults counts the faults that were injected, by kind.
	Faults map[string]int

	random  *rand.Rand
	mainnet bool
	timeout uint32
	stake   chia.Mojos
	// expectedPayouts has the balance of each player who has lost their records.
	expectedPayouts map[*Player]chia.Mojos
	// unrollExpected says that someone had reason to go on chain.
	unrollExpected bool
	// fundingHeight is the height of the funding, and nextFaultHeight the height before which no fault
	// is injected.
	fundingHeight, nextFaultHeight uint32
}

// Simulate plays the session of this seed to its end, and checks that each honest player is paid by
// the rules. watch, if not nil, is given the chain before it is used.
func Simulate(t T, seed uint64, rules sim.Rules, watch func(*sim.Chain)) *Simulation {
	s := &Simulation{
		Faults: map[string]int{}, expectedPayouts: map[*Player]chia.Mojos{},
		random: rand.New(rand.NewPCG(seed, 0)), mainnet: rules == sim.MainnetRules, timeout: simulatedTimeouts[rules],
	}
	s.newTable(t, seed, rules)
	if watch != nil {
		watch(s.Chain)
	}
	for range 20 + s.random.IntN(140) {
		if s.A.Status().Resolved && s.B.Status().Resolved {
			break
		}
		s.step()
	}
	s.injectAbsence()
	s.closeSession()
	s.checkInvariants()
	return s
}

func (s *Simulation) oneIn(n int) bool { return s.random.IntN(n) == 0 }

func pickRandom[T any](random *rand.Rand, options ...T) T { return options[random.IntN(len(options))] }

func (s *Simulation) newTable(t T, seed uint64, rules sim.Rules) {
	s.stake = pickRandom[chia.Mojos](s.random, 100, 1e11)
	if s.mainnet {
		s.stake = max(s.stake, 1e10)
	}
	options := Options{
		Seed: seed, Rules: rules, Version: pickRandom(s.random, protocol.V1, protocol.V2, protocol.V2, protocol.V2),
		Terms: engine.Terms{
			Stakes:         [2]chia.Mojos{s.stake * pickRandom[chia.Mojos](s.random, 1, 4, 20), s.stake * pickRandom[chia.Mojos](s.random, 2, 20)},
			ChannelTimeout: min(s.timeout, engine.DefaultChannelTimeout), UnrollTimeout: s.timeout,
		},
		Catalogs: [2]referee.Catalog{catalog.Standard().Rules(), catalog.Standard().Rules()},
		Configure: func(c *engine.Config) {
			if s.mainnet {
				c.FeeReserve = pickRandom(s.random, c.FeeReserve, c.FeeReserve, c.FeeReserve, engine.DefaultReserve) // the last needs top-ups
			} else {
				c.FeeReserve = pickRandom(s.random, 0, 0, 0, 0, 9, engine.DefaultReserve)
			}
			c.MinFee = pickRandom[chia.Mojos](s.random, 0, 0, 3)
		},
	}
	for side := range options.Wallets {
		options.Wallets[side] = pickRandom(s.random, Unpushed, Unpushed, Sends, Mints, Mints, Mints, Mints, Mints)
	}
	var role *cheat.Role
	side := s.random.IntN(2)
	if s.oneIn(2) {
		var err error
		s.Cheat = pickRandom(s.random, cheat.Kinds("")...)
		role, err = cheat.New(s.Cheat, s.random.Uint64N(12))
		require.NoError(t, err)
		options.Catalogs[side] = role.Catalog(catalog.Standard().Rules())
	}
	if options.Version != protocol.V1 {
		options.Towers[1-side] = pickRandom(s.random, NoTower, HonestTower, HonestTower, HonestTower, LyingTower, ColludingTower, PinningTower)
		options.Towers[side] = pickRandom(s.random, NoTower, HonestTower) // a tower colludes with the opponent, so not with a cheater's
	}
	s.Table = New(t, options)
	if role != nil {
		s.Cheater, s.unrollExpected = s.Players()[side], true
		s.Cheater.SetCheatRole(role)
	}
}

func (s *Simulation) step() {
	p := pickRandom(s.random, s.Players()...)
	playing := p.Status().Phase == engine.Active
	switch roll := s.random.IntN(200); {
	case roll < 65:
		p.ReceiveNext()
	case roll < 90:
		s.runInputBurst(p)
	case roll < 150 && playing || roll < 110:
		s.takeRandomAction(p)
	case roll < 154 && playing:
		s.maintainTower(p)
	case roll == 154, roll == 155:
		p.Restart()
		if s.oneIn(2) {
			p.ObserveChain()
		}
	case roll == 156 && (playing || s.oneIn(4)):
		s.unrollExpected = true
		p.ForceClose()
		p.Step()
	case roll == 157 && playing && !p.Status().PossibleDataLoss:
		require.NoError(s.t, p.Close())
		p.Step()
	case roll < 185 && s.fundingHeight == 0:
		s.advanceOpening(p)
	case roll < 185 && playing:
		s.takeRandomAction(p)
		s.Deliver()
	default:
		s.farmBlock()
	}
}

// maintainTower does one of the things that a session does for its tower.
func (s *Simulation) maintainTower(p *Player) {
	if p != s.Cheater && p.peer.Violation == nil {
		p.CheckCoverage()
	}
	if p.UpdateTower(); s.oneIn(2) {
		p.SeekCoverage()
		p.Step()
	}
}

// advanceOpening also makes a block under mainnet rules, where the opening takes more of them.
func (s *Simulation) advanceOpening(p *Player) {
	s.Deliver()
	if s.mainnet && p.Status().Phase == engine.TransactionPending {
		s.farmBlock()
	}
}

// runInputBurst feeds the player several inputs between two flushes, as a busy session does.
func (s *Simulation) runInputBurst(p *Player) {
	p.deferFlush = true
	for range 2 + s.random.IntN(5) {
		switch roll := s.random.IntN(100); {
		case roll < 40:
			p.ReceiveNext()
		case roll < 85:
			s.takeRandomAction(p)
		case roll < 92:
			p.ObserveChain()
		case roll < 99:
			p.SetPaused(true)
		default:
			s.unrollExpected = true
			p.ForceClose()
		}
	}
	p.deferFlush = false
	p.Step()
	p.SetPaused(false)
	p.Step()
}

// takeRandomAction makes one random request of the engine.
func (s *Simulation) takeRandomAction(p *Player) {
	proposals, live := p.Proposals(), p.Games()
	switch {
	case len(proposals) > 0 && s.oneIn(12):
		_ = p.Cancel(pickRandom(s.random, proposals...).ID) // it may have an answer already
	case len(proposals) > 0 && s.oneIn(2):
		_ = p.Accept(pickRandom(s.random, proposals...).ID) // it may be our own
	case len(live)+len(proposals) == 0 || s.oneIn(15):
		_, _ = p.Propose(s.randomTerms()) // the channel may not be active
	case len(live) > 0:
		p.Decide(pickRandom(s.random, live...).Group, games.Random, s.random)
	}
	p.Step()
}

func (s *Simulation) randomTerms() referee.Terms {
	terms := referee.Terms{Game: "steps", Stake: s.stake, Unit: pickRandom(s.random, 0, 0, s.stake/2)}
	if !s.oneIn(4) {
		terms = pickRandom(s.random, catalog.Standard()...).DefaultTerms(s.stake)
		game, _ := catalog.Standard().Find(terms.Game)
		terms.ProposerFirst = game.Info().Alternates && s.oneIn(2)
	}
	terms.Timeout = s.timeout
	return terms
}

// farmBlock makes a block, or a few while something goes wrong. Then everyone answers what is due.
func (s *Simulation) farmBlock() {
	if height := s.Chain.Tip().Height; height >= s.nextFaultHeight && s.oneIn(3) {
		s.injectFault()
		s.nextFaultHeight = s.Chain.Tip().Height + s.timeout + 4
	}
	if s.oneIn(8) {
		s.Chain.FarmWithoutTx(1)
	}
	s.Farm(1)
	s.answerOnChain()
}

func (s *Simulation) answerOnChain() {
	for _, p := range s.Players() {
		status := p.Status()
		if s.fundingHeight == 0 && status.Phase == engine.Active {
			s.fundingHeight = s.Chain.Tip().Height
		}
		if p.Tower.registration == nil {
			p.UpdateTower()
		}
		if status.Wait.What == engine.AwaitConsent { // the player knows that no data was lost
			require.NoError(s.t, p.ConsentToUnroll())
			p.Step()
		}
		// An opening that runs out of time is cancelled, and unrolled if the channel appears after all.
		s.unrollExpected = s.unrollExpected || status.Phase == engine.Failed
		for p.Status().Wait.What == engine.AwaitOurMove && !p.Status().CoinMissing {
			require.True(s.t, p.DecideAll(games.Random, s.random), "%s must move, and is not asked to", p.Name)
		}
	}
}

// closeSession has both players finish their hands and cash out, and go on chain if that gets nowhere.
func (s *Simulation) closeSession() {
	startHeight := s.Chain.Tip().Height
	for idle := 0; !s.A.Status().Resolved || !s.B.Status().Resolved; idle++ {
		s.checkDuration(startHeight)
		for _, p := range s.Players() {
			if phase := p.Status().Phase; phase == engine.Active {
				_ = p.Close() // it may be waiting to see the chain after a restart
				p.Step()
			}
		}
		s.PlayUntilIdle(games.Random, s.random)
		s.farmBlock()
		for _, p := range s.Players() {
			stalled := p.Status().Phase == engine.Active || p.Status().Phase == engine.ShuttingDown
			if stalled && idle > 3 && s.Cheater != nil && p != s.Cheater {
				p.ForceClose()
				p.Step()
			}
		}
	}
	s.endFaults()
	for !s.A.Status().Finalized || !s.B.Status().Finalized {
		s.checkDuration(startHeight)
		if a, b := s.A.Status(), s.B.Status(); isAwaitingFinality(a) && isAwaitingFinality(b) {
			s.Chain.Farm(engine.FinalityDepth - 1) // nothing happens in these blocks, so they need not be seen one by one
		}
		s.Deliver()
		s.Farm(1)
		s.answerOnChain()
		for _, p := range s.Players() {
			p.checkNoCoinIsAbandoned()
		}
	}
	s.Finish()
}

func isAwaitingFinality(status engine.Status) bool {
	return status.FundsReturned || status.Wait.What == engine.AwaitFinality
}

// checkDuration fails if more blocks have passed since startHeight than the timeouts allow for: an
// opening, an unroll with a late agree, each move made since, a claim, and the finality of the results and of a sweep.
func (s *Simulation) checkDuration(startHeight uint32) {
	terms := s.A.Config.Terms
	opening := 4*terms.ChannelTimeout + engine.FinalityDepth
	moveCount := max(s.A.countMovedCoins(), s.B.countMovedCoins())
	dispute := 3*terms.UnrollTimeout + (moveCount+2)*s.timeout
	bound := opening + dispute + 3*engine.FinalityDepth
	require.LessOrEqual(s.t, s.Chain.Tip().Height-startHeight, bound, "stuck:\na: %+v\nb: %+v", s.A.Status(), s.B.Status())
}

func (s *Simulation) checkInvariants() {
	for _, p := range s.Players() {
		if !s.unrollExpected {
			require.Equal(s.t, engine.ResolvedClean, p.Status().Phase, "%s went on chain unasked", p.Name)
		}
		if s.Cheater == nil {
			require.NoError(s.t, p.Violation)
		}
		if expected, isRestored := s.expectedPayouts[p]; isRestored {
			require.Equal(s.t, expected, p.Status().Payout+p.Status().Unclaimed, "%s's payout after a restore", p.Name)
		}
		if p != s.Cheater {
			p.CheckPaidByTheRules()
		}
	}
}

// countMovedCoins counts the game coins that the player has tried to move, for both players: each
// may have followed a move of the opponent.
func (p *Player) countMovedCoins() uint32 {
	coins := map[chia.Coin]bool{}
	for _, push := range p.Pushed {
		if push.Purpose == engine.PurposeMove {
			coins[push.Bundle.Spends[0].Coin] = true
		}
	}
	return 2 * uint32(len(coins))
}

// checkNoCoinIsAbandoned fails if the player has stopped reading the chain while a coin that needs their
// keys is unspent and worth spending, or if their archive lacks those keys.
func (p *Player) checkNoCoinIsAbandoned() {
	status := p.Status()
	if !status.Finalized {
		return
	}
	t, chain := p.table.t, p.table.Chain
	records, err := chain.CoinsByID(context.Background(), []chia.Hash{status.ChannelCoin, status.UnrollCoin})
	require.NoError(t, err)
	if p.Request != nil {
		keyRecords, err := chain.CoinsByPuzzleHash(context.Background(), []chia.Hash{p.Request.PuzzleHash})
		require.NoError(t, err)
		records = append(records, keyRecords...)
	}
	archived, err := engine.Restore(p.Archive().Records, p.catalog, p.entropy)
	require.NoError(t, err)
	require.Equal(t, p.Watch().Families, archived.Watch().Families, "%s's archive has the same coins", p.Name)
	require.Equal(t, p.Archive().KeyPuzzleHash, archived.Archive().KeyPuzzleHash, "%s's archive has the same key", p.Name)
	for _, record := range records {
		require.True(t, record.Spent != 0 || p.FeeSchedule().IsDust(record.Amount), "%s is done, and %+v is unspent", p.Name, record)
	}
}
