package present

import (
	"cmp"
	"time"

	"hotpotato/engine/referee"
	"hotpotato/session/api"
	"hotpotato/session/table"
)

const (
	dataLossWarning = "Your opponent claims to know of messages that this profile has no record of. Either it was restored " +
		"from a backup, or they are lying. Play has stopped. If it is a backup, do not go on chain: wait for them to."
	latchWarning     = "Publishing an old state can lock your money for 90 days."
	latchBrokenAlarm = "Your opponent's watchtower has stopped the state that you published, so this profile is probably an old copy. " +
		"You are paid when your opponent returns, or after 90 days."
	consentAlarm = "Your watchtower is holding up the state that your opponent published, which pays you %s outside any hand. " +
		"This profile has no later state. If it was restored from a backup, find a newer copy within 90 days. If not, agree, and you are paid."
	coinMissingAlarm = "The chain source does not show a coin of this session that must exist. " +
		"Nothing has been given up, and your other nodes are being asked."
)

var endingTexts = map[referee.Ending]string{
	referee.SettledCleanly:    "Played to its end, and paid.",
	referee.OpponentTimedOut:  "Your opponent ran out of time.",
	referee.Forfeited:         "Nothing was left for you to claim.",
	referee.SlashedOpponent:   "Your opponent broke the rules, and lost the pot.",
	referee.Cancelled:         "It never reached the chain, so the stakes went back.",
	referee.TimedOut:          "Time ran out before you moved.",
	referee.MoveFailed:        "Your move did not reach the chain in time.",
	referee.OpponentSlashedUs: "The chain ruled that your move broke the rules, and gave your opponent the pot.",
	referee.OpponentCheated:   "Your opponent broke the rules, and time ran out to prove it.",
}

// ComputeDuration returns about how long blockCount blocks take on the chain of s.
func ComputeDuration(s *table.Session, blockCount uint32) time.Duration {
	return time.Duration(blockCount) * ChooseBlockTime(s.Network, s.Chain.BlockTime)
}

func formatSessionBlocks(s *table.Session, blockCount uint32) string {
	return formatBlocks(blockCount, ComputeDuration(s, 1))
}

// buildDeadline returns nil if height is 0, or if the chain has yet to be seen.
func buildDeadline(s *table.Session, height uint32) *api.Deadline {
	if height == 0 || s.Chain.Height == 0 {
		return nil
	}
	blockCount := height - min(height, s.Chain.Height)
	return &api.Deadline{Height: height, Blocks: blockCount, EstimatedDuration: ComputeDuration(s, blockCount)}
}

func describeDataLoss(s *table.Session) string {
	if s.IsRestored() {
		return restoredWarning
	}
	if s.FromBackup {
		return "This session was restored from a backup, so your opponent may hold a later state. Play has stopped. " +
			"Wait for them to go on chain: if you go first, they can choose any state that you signed since the backup."
	}
	return dataLossWarning
}

// describeCause says why s failed or left the clean path, or is empty.
func describeCause(s *table.Session) string {
	cause := formatSentence(cmp.Or(s.Cause, s.Status.Cause))
	if cause == "" && s.Status.PeerUnrolled {
		return "Your opponent took the session on chain."
	}
	return cause
}

// buildReceipt returns nil until every result is known.
func buildReceipt(s *table.Session) *api.Receipt {
	status := &s.Status
	if !status.Resolved {
		return nil
	}
	return &api.Receipt{
		End: status.Phase, Hands: s.CountValidHands(), Updates: status.UpdateCount,
		BuyIn: s.Terms.MyBuyIn, Payout: status.Payout, Fees: status.Fees, Loss: status.Loss, Unclaimed: status.Unclaimed,
		PayoutPuzzleHash: s.Payout, Won: int64(status.Payout) - int64(s.Terms.MyBuyIn), Cause: describeCause(s), FundsReturned: status.FundsReturned,
	}
}
