package enginetest

import (
	"github.com/stretchr/testify/require"

	"hotpotato/engine"
)

// A Journal follows a player's events, and fails the test unless everything ends exactly once.
type Journal struct {
	// EndedProposals are the proposals that have ended, in order.
	EndedProposals []engine.ProposalEnded
	// EndedGames are the games that have ended, by id.
	EndedGames map[uint64]engine.Game

	openProposals, liveGames map[uint64]bool
}

// NewJournal starts from what the channel has open.
func NewJournal(channel *engine.Channel) Journal {
	j := Journal{EndedGames: map[uint64]engine.Game{}, openProposals: map[uint64]bool{}, liveGames: map[uint64]bool{}}
	for _, proposal := range channel.Proposals() {
		j.openProposals[proposal.ID] = true
	}
	for _, game := range channel.Games() {
		j.liveGames[game.ID] = true
	}
	return j
}

func (j *Journal) recordEvent(t T, event engine.Event) {
	switch e := event.(type) {
	case engine.Proposed:
		require.NotContains(t, j.openProposals, e.Proposal.ID, "a proposal began twice")
		j.openProposals[e.Proposal.ID] = true
	case engine.ProposalEnded:
		require.Contains(t, j.openProposals, e.Proposal.ID, "a proposal ended that was not open")
		delete(j.openProposals, e.Proposal.ID)
		j.EndedProposals = append(j.EndedProposals, e)
	case engine.GameStarted:
		require.NotContains(t, j.EndedGames, e.Game.ID, "a game began twice")
		j.liveGames[e.Game.ID] = true
	case engine.GameEnded:
		require.Equal(t, !e.Revised, j.liveGames[e.Game.ID], "game %d ended twice", e.Game.ID)
		delete(j.liveGames, e.Game.ID)
		j.EndedGames[e.Game.ID] = e.Game
	}
}

// Net is what the ended games have won in all.
func (j *Journal) Net() (net int64) {
	for _, game := range j.EndedGames {
		net += game.Result.Net()
	}
	return net
}
