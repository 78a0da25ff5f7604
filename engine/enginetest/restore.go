package enginetest

import (
	"github.com/stretchr/testify/require"

	"hotpotato/engine"
	"hotpotato/engine/chia"
	"hotpotato/engine/protocol"
)

// A Backup is the records of engine.Channel.Backup at one state.
type Backup struct {
	Sequence uint64
	Records  map[string][]byte
}

// recordBackup keeps a backup of each state between hands, as a peer could.
func (p *Player) recordBackup() {
	sequence := p.Status().UpdateCount
	if count := len(p.Backups); count > 0 && p.Backups[count-1].Sequence == sequence {
		return
	}
	if records, ok := p.Backup(); ok {
		p.Backups = append(p.Backups, Backup{sequence, records})
	}
}

// LoseDisk replaces the engine with one restored from backup. The history of its games is lost too.
func (p *Player) LoseDisk(backup Backup) {
	var err error
	p.Channel, err = engine.RestoreBackup(backup.Records, p.catalog, p.entropy)
	require.NoError(p.table.t, err)
	p.Inbox, p.isHistoryLost = nil, true
	p.ObserveChain()
}

// FetchTowerCopy gives a restored player the last state that their tower has acknowledged, if it is honest.
func (p *Player) FetchTowerCopy() {
	for _, state := range p.States {
		if p.Tower.Mode == HonestTower && state.Sequence == p.Tower.Proof.Sequence {
			if err := p.AdoptState(state); err != nil {
				require.ErrorIs(p.table.t, err, engine.ErrNotNewer)
			}
		}
	}
	p.EndTowerWait()
	p.Step()
}

// RequestCloseOffer has the peer offer a close to a restored player, and returns the offered balance.
func (p *Player) RequestCloseOffer() chia.Mojos {
	t := p.table.t
	offer, ok := p.peer.OfferClose(p.Status().UpdateCount)
	require.True(t, ok, "%s offers no close: %+v", p.peer.Name, p.peer.Status())
	p.peer.Step()
	require.NoError(t, p.ReceiveCloseOffer(offer))
	p.Step()
	return offer.Balance
}

// AcceptOfferedClose signs the close that pays balance. If isDelivered, the peer gets the signature.
func (p *Player) AcceptOfferedClose(balance chia.Mojos, isDelivered bool) {
	signature, err := p.AcceptCloseOffer(balance)
	require.NoError(p.table.t, err)
	if p.Step(); isDelivered {
		require.NoError(p.table.t, p.peer.ReceiveCloseAcceptance(signature))
		p.peer.Step()
	}
}

func hasBackups(p *Player) bool { return p.table.Version != protocol.V1 }

// loseDisk restores the player from backup, expects them to be paid their present balance, and checks
// that they send and push nothing unasked.
func (s *Simulation) loseDisk(p *Player, backup Backup) {
	s.expectedPayouts[p] = p.Status().LocalBalance
	pushCount := len(p.Pushed)
	p.LoseDisk(backup)
	if s.oneIn(2) {
		p.Restart()
	}
	s.Farm(1)
	require.Empty(s.t, p.peer.Inbox, "%s sent a message unasked", p.Name)
	require.Len(s.t, p.Pushed, pushCount, "%s pushed unasked", p.Name)
}

// restoreAndClose has the peer return any backup, and then offer the true balance.
func (s *Simulation) restoreAndClose(p *Player) {
	s.loseDisk(p, pickRandom(s.random, p.Backups...))
	if err := p.AdoptBackup(pickRandom(s.random, p.Backups...).Records); err != nil {
		require.ErrorIs(s.t, err, engine.ErrNotNewer)
	}
	if p.Step(); s.oneIn(2) {
		p.FetchTowerCopy()
	}
	p.AcceptOfferedClose(p.RequestCloseOffer(), s.oneIn(2))
}

// restoreAndUnroll has either player go on chain, after a restore of the latest backup.
func (s *Simulation) restoreAndUnroll(p *Player) {
	s.loseDisk(p, p.Backups[len(p.Backups)-1])
	p.FetchTowerCopy()
	publisher := pickRandom(s.random, s.Players()...)
	s.unrollExpected = true
	publisher.ForceClose()
	publisher.Step()
}

// restoreAndDefend has the peer return any backup and publish any state, before the tower has answered.
func (s *Simulation) restoreAndDefend(p *Player) {
	p.GetCovered()
	s.loseDisk(p, pickRandom(s.random, p.Backups...))
	s.Cheat, s.Cheater, s.unrollExpected = "old backup", p.peer, true
	p.peer.PublishState(pickRandom(s.random, p.peer.States...))
	s.Farm(1 + s.random.IntN(2))
	p.FetchTowerCopy()
}
