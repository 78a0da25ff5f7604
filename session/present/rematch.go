package present

import (
	"errors"

	"hotpotato/session/matchmaking"
	"hotpotato/session/table"
)

// DescribeRematchDelay says what a requested rematch of s is waiting for. delay is
// matchmaking.Matchmaker.FindRematchDelay.
func (p Presenter) DescribeRematchDelay(s *table.Session, delay error) string {
	_, lacksFunds := errors.AsType[*matchmaking.FundsError](delay)
	switch {
	case delay == nil:
		return "Waiting for your opponent to accept."
	case !s.Status.Resolved:
		return "Waiting for this session to close."
	case !s.Status.FundsReturned && (lacksFunds || errors.Is(delay, matchmaking.BalanceTooLow)):
		return "Waiting for this session's money to return to your wallet."
	}
	return "Waiting, because " + p.DescribeError(delay).Cause + "."
}
