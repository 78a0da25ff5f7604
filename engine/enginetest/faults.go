package enginetest

import (
	"hotpotato/engine"
	"hotpotato/engine/chia"
	"hotpotato/engine/fees"
)

// A fault is something that goes wrong for one player, for blockCount transaction blocks.
type fault struct {
	name   string
	inject func(s *Simulation, p *Player, blockCount int)
}

var commonFaults = []fault{
	{"asleep", func(s *Simulation, p *Player, blockCount int) {
		p.Stopped = true
		s.Farm(blockCount)
		p.Stopped = false
		p.ObserveChain()
	}},
	{"lost pushes", func(s *Simulation, p *Player, blockCount int) {
		p.DropsPushes = true
		s.Farm(blockCount)
		p.DropsPushes = false
		p.ObserveChain()
	}},
	{"fee spike", func(s *Simulation, _ *Player, blockCount int) {
		s.Chain.SetCongestion(pickRandom(s.random, 6.0, 40, 500))
		s.Farm(blockCount)
		s.Chain.SetCongestion(0)
	}},
	{"reorg", func(s *Simulation, _ *Player, blockCount int) {
		// Under mainnet rules, play starts only when the funding is deeper than this.
		if s.mainnet || s.fundingHeight != 0 && s.Chain.Tip().Height >= s.fundingHeight+uint32(blockCount) {
			s.reorg(uint32(blockCount))
		}
	}},
}

// mainnetFaults that set a field last until the same fault is drawn again, or the session ends.
var mainnetFaults = []fault{
	{"lasting high fees", func(s *Simulation, _ *Player, _ int) {
		s.Chain.SetCongestion(pickRandom(s.random, 0, 8, fees.RateHeadroom*fees.MinRate-1.0))
	}},
	{"false estimate", func(s *Simulation, p *Player, _ int) {
		p.Source.Estimate = pickRandom(s.random, nil, new(0.0), new(1e6))
	}},
	{"hidden mempool", func(s *Simulation, p *Player, blockCount int) {
		p.Source.HidesMempool = true
		s.Farm(blockCount)
		p.Source.HidesMempool = false
	}},
	{"hidden coins", func(s *Simulation, p *Player, blockCount int) {
		// All coins, or those whose id has certain bits clear.
		mask := pickRandom[byte](s.random, 0, 1, 2, 3, 12)
		p.Source.Hide = func(record chia.CoinRecord) bool { return record.ID()[0]&mask == 0 }
		p.observer.Reset()
		s.Farm(blockCount)
		p.Source.Hide = nil
		p.observer.Reset()
		p.ObserveChain()
	}},
	{"pinned bundle", func(s *Simulation, p *Player, _ int) {
		if count := len(p.Pushed); count > 0 && len(s.outsideCoins) > 0 && p.Pushed[count-1].Purpose != engine.PurposeSweep {
			s.Pin(p.Pushed[count-1].Bundle)
			s.Chain.SetCongestion(fees.RateHeadroom*fees.MinRate - 1)
		}
	}},
}

func (s *Simulation) injectFault() {
	faults := commonFaults
	if s.mainnet && s.oneIn(2) {
		faults = mainnetFaults
	}
	chosen := pickRandom(s.random, faults...)
	s.Faults[chosen.name]++
	chosen.inject(s, pickRandom(s.random, s.Players()...), 1+s.random.IntN(2))
}

// reorg replaces the last depth blocks, unless the faucet has paid in one: nobody would pay that again.
func (s *Simulation) reorg(depth uint32) {
	if s.Chain.Tip().Height >= s.lastGrantHeight+depth {
		s.Chain.Reorg(depth, 1)
		s.ObserveChain()
	}
}

func (s *Simulation) endFaults() {
	s.Chain.SetCongestion(0)
	for _, p := range s.Players() {
		p.Source.Estimate = nil
	}
}
