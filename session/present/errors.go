package present

import (
	"cmp"
	"errors"
	"fmt"

	"hotpotato/engine"
	"hotpotato/engine/protocol"
	"hotpotato/session/accounts"
	"hotpotato/session/api"
	"hotpotato/session/matchmaking"
	"hotpotato/session/table"
	"hotpotato/session/transport"
)

var obstacleTexts = map[matchmaking.Obstacle]string{
	matchmaking.GuardOnly:         "this program only guards",
	matchmaking.TablesFull:        "you are in a session, with no table free",
	matchmaking.StorageFailed:     "the profile cannot be written",
	matchmaking.NoWallet:          "no wallet is connected",
	matchmaking.ChainNotSynced:    "the chain source is still catching up",
	matchmaking.SeedUnchecked:     "the chain is being checked for this profile's earlier sessions",
	matchmaking.BalanceTooLow:     "the wallet holds too little to open a session",
	matchmaking.PaymentPending:    "the wallet is waiting for its last payment to confirm",
	matchmaking.HubDisconnected:   "the hub is not connected",
	matchmaking.NoAlias:           "you need an alias to join the lobby",
	matchmaking.NotInLobby:        "you are not in the lobby yet",
	matchmaking.Arranging:         "another session is being arranged",
	matchmaking.WalletLocked:      "the wallet is locked",
	matchmaking.PeerBlocked:       "you have blocked this player",
	matchmaking.PeerOtherProtocol: "the two programs speak different protocols",
	matchmaking.PeerOutdated:      "this player has an older version of Hot Potato, and must update it",
	matchmaking.PeerNewer:         "this player has a newer version of Hot Potato, so you must update yours",
	matchmaking.PeerOtherNetwork:  "this player's wallet is on another network",
	matchmaking.PeerAtTable:       "you are already at a table with this player",
	matchmaking.PeerPlaying:       "this player is playing",
	matchmaking.PeerBusy:          "this player is busy",
	matchmaking.PeerOffline:       "this player has left the lobby",
}

// DescribeObstacle is empty for matchmaking.NoObstacle.
func (p Presenter) DescribeObstacle(obstacle matchmaking.Obstacle) string {
	if obstacle == matchmaking.BalanceTooLow {
		return p.appendBalanceProblem(obstacleTexts[obstacle])
	}
	return obstacleTexts[obstacle]
}

func (p Presenter) appendBalanceProblem(cause string) string {
	if p.BalanceProblem == "" {
		return cause
	}
	return cause + " (" + p.BalanceProblem + ")"
}

// DescribeError turns the error of an action, which must not be nil, into its answer.
func (p Presenter) DescribeError(err error) *api.ActionError {
	if refusal, ok := errors.AsType[*api.ActionError](err); ok {
		return refusal
	}
	field, cause := "", err.Error()
	switch e := err.(type) { //nolint:errorlint // these errors are never wrapped
	case matchmaking.Obstacle:
		cause = p.DescribeObstacle(e)
	case matchmaking.PeerError:
		field, cause = "player", p.DescribeObstacle(e.Obstacle)
	case *matchmaking.FundsError:
		field, cause = "my_buy_in", fmt.Sprintf("the wallet holds %s, too little for a buy-in of %s and %s set aside for fees",
			p.FormatAmount(e.Balance), p.FormatAmount(e.BuyIn), p.FormatAmount(e.Overhead))
		cause = p.appendBalanceProblem(cause)
	case *accounts.ShortfallError:
		field, cause = "amount", p.describeShortfall(e)
	case *matchmaking.BuyInError:
		field, cause = map[bool]string{false: "my_buy_in", true: "their_buy_in"}[e.Remote], p.describeMinimum(e.BelowMinimumError)
	case *engine.BelowMinimumError:
		field, cause = map[engine.Term]string{engine.TermStake: "stake", engine.TermUnit: "unit"}[e.Term], p.describeMinimum(*e)
	case *engine.ReserveError:
		cause = fmt.Sprintf("defending this hand on chain could cost %s at present fees, and the session's fee reserve holds %s: "+
			"wait for fees to fall, or cash out and start a new session", p.FormatAmount(e.Required), p.FormatAmount(e.Balance))
	case *table.BalanceError:
		field, cause = "stake", p.describeBalanceError(e)
	}
	return &api.ActionError{Field: field, Cause: cause}
}

func (p Presenter) describeMinimum(e engine.BelowMinimumError) string {
	return fmt.Sprintf("the %s must be at least %s: %s would cost more to claim on chain than it brings",
		e.Term, p.FormatAmount(e.Minimum), p.FormatAmount(e.Amount))
}

func (p Presenter) describeBalanceError(e *table.BalanceError) string {
	switch {
	case e.LossLimited:
		return fmt.Sprintf("your loss limit leaves only %s to play with", p.FormatAmount(e.Balance))
	case e.Remote:
		return fmt.Sprintf("the hand costs %s, and your opponent has only %s", p.FormatAmount(e.Cost), p.FormatAmount(e.Balance))
	}
	return fmt.Sprintf("the hand costs %s, and you have only %s", p.FormatAmount(e.Cost), p.FormatAmount(e.Balance))
}

// DescribePeerReject puts a peer's rejection of a session into words.
func DescribePeerReject(reject transport.Reject) string {
	reject.Protocol = cmp.Or(reject.Protocol, protocol.V1.Name)
	return describeReject(reject, "they")
}

// describeReject puts a rejection by subject, "you" or "they", into words. reject.Protocol is the peer's.
func describeReject(reject transport.Reject, subject string) string {
	switch reject.Reason {
	case transport.Busy:
		return formatSentence(subject + " were not free to play")
	case transport.Cancelled:
		return formatSentence(subject + " called the session off")
	case transport.ProtocolMismatch:
		return formatSentence(obstacleTexts[matchmaking.CompareProtocol(reject.Protocol)])
	case transport.NetworkMismatch:
		return "The two wallets are on different networks."
	case transport.BadTerms:
		return "The terms are outside what the network allows, or too small for its present fees."
	case transport.UnrollTimeoutTooShort:
		return formatSentence(fmt.Sprintf("%s need a protection window of at least %d blocks", subject, reject.MinUnrollTimeout))
	case transport.InsufficientFunds:
		return formatSentence(subject + " cannot cover the buy-in and the fee reserve")
	}
	return formatSentence(subject + " declined the session")
}
