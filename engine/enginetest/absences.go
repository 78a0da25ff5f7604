package enginetest

import (
	"github.com/stretchr/testify/require"

	"hotpotato/engine"
	"hotpotato/games"
)

// An absence takes one honest player away between hands, just before the session is closed.
type absence struct {
	name string
	// isPossible reports whether p can be taken away in this way.
	isPossible func(p *Player) bool
	run        func(s *Simulation, p *Player)
}

// absences each end with the player running again.
var absences = []absence{
	{"sleep", func(p *Player) bool { return p.Tower.Mode == HonestTower }, (*Simulation).sleepThroughUnroll},
	{"restore and close", hasBackups, (*Simulation).restoreAndClose},
	{"restore and unroll", hasBackups, (*Simulation).restoreAndUnroll},
	{"restore and defend", func(p *Player) bool { return p.Tower.Mode == HonestTower }, (*Simulation).restoreAndDefend},
}

// injectAbsence does nothing unless both players are honest, and can finish their hands off chain.
func (s *Simulation) injectAbsence() {
	p, chosen := pickRandom(s.random, s.Players()...), pickRandom(s.random, absences...)
	if s.Cheater != nil || !chosen.isPossible(p) || !s.isPlaying() {
		return
	}
	s.endFaults()
	s.ObserveChain()
	for _, player := range s.Players() {
		for _, proposal := range player.OpenProposals() {
			require.NoError(s.t, player.Cancel(proposal.ID))
		}
		player.Step()
	}
	if s.PlayUntilIdle(games.Random, s.random); s.isPlaying() {
		s.Faults[chosen.name]++
		chosen.run(s, p)
	}
}

func (s *Simulation) isPlaying() bool {
	a, b := s.A.Status(), s.B.Status()
	return a.Phase == engine.Active && b.Phase == engine.Active && !a.Closing && !b.Closing
}

// sleepThroughUnroll has the opponent publish any state that it has ever held.
func (s *Simulation) sleepThroughUnroll(p *Player) {
	p.GetCovered()
	require.Equal(s.t, engine.Coverage{Covered: true}, p.Coverage(), p.Name)
	s.Cheat, s.Cheater, s.unrollExpected = "sleep", p.peer, true
	p.Sleep(pickRandom(s.random, p.peer.States...))
}
