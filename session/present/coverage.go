package present

import (
	"errors"

	"hotpotato/session/api"
	"hotpotato/session/table"
	"hotpotato/session/towers"
	"hotpotato/tower"
)

// towerProblemTexts complete "Not covered: ".
var towerProblemTexts = []struct {
	err  error
	text string
}{
	{tower.ErrNoTower, "there is no watchtower. You can add one in Settings"},
	{tower.ErrNoCoin, "the watchtower does not see this session on its chain"},
	{tower.ErrChannelTooSmall, "the session is too small for the watchtower"},
	{tower.ErrFull, "the watchtower is full"},
	{tower.ErrUnfunded, "the watchtower has no money for its fees"},
	{towers.ErrNotFunded, "the watchtower has no money for its fees"},
	{towers.ErrNotSynced, "the watchtower cannot see the chain"},
	{towers.ErrLaterState, "the watchtower claims a later state than this profile has"},
}

// buildCoverage is empty unless the channel is open.
func (p Presenter) buildCoverage(s *table.Session) api.Coverage {
	if !s.IsChannelOpen() {
		return api.Coverage{}
	}
	exposure := s.ComputeExposure()
	if exposure.Covered {
		return api.Coverage{Covered: true, CoverageLabel: "Covered by a watchtower",
			CoverageText: "A watchtower guards your balance, so it is safe to close Hot Potato."}
	}
	shown := api.Coverage{Uncovered: exposure.Locked - exposure.CoveredAmount, CoverageLabel: "Not covered"}
	if shown.Uncovered > 0 {
		shown.CoverageLabel += " for " + p.FormatAmount(shown.Uncovered)
	}
	shown.CoverageText = shown.CoverageLabel + ": " + describeMissingCoverage(s) + "."
	return shown
}

func describeMissingCoverage(s *table.Session) string {
	switch {
	case !s.HasLatch():
		return "this session began on an earlier version, which no watchtower can guard"
	case s.Status.PossibleDataLoss:
		return "this profile may be an old copy"
	case s.Tower.Err != nil:
		return describeTowerProblem(s.Tower.Err)
	case s.Tower.IsAcknowledged && s.Hands.Current.IsLive():
		return "a watchtower cannot play a hand for you"
	case s.Tower.IsAcknowledged && s.ComputeCoverage().NeedsPass:
		return "your opponent has yet to sign the balances again"
	}
	return "the watchtower has yet to acknowledge these balances"
}

func describeTowerProblem(err error) string {
	for _, problem := range towerProblemTexts {
		if errors.Is(err, problem.err) {
			return problem.text
		}
	}
	return "the watchtower cannot be reached"
}
