package referee

import "hotpotato/engine/chia"

// An Ending is how a game came to be paid out.
type Ending string

// Every accepted game ends in exactly one of these ways.
const (
	Accepted          Ending = "accepted"        // settled off chain
	SettledCleanly    Ending = "settled_cleanly" // accepted on chain
	OpponentTimedOut  Ending = "opponent_timed_out"
	TimedOut          Ending = "timed_out_waiting_for_our_move"
	MoveFailed        Ending = "attempt_to_move_failed" // we had a move, and it did not confirm in time
	Forfeited         Ending = "forfeited"              // we gave up a zero share on chain
	SlashedOpponent   Ending = "slashed_opponent"
	OpponentSlashedUs Ending = "opponent_slashed_us"
	OpponentCheated   Ending = "opponent_cheated" // and we were too late to slash
	Cancelled         Ending = "cancelled"        // not in the state that reached the chain
)

// A Result is how a game ended for us.
type Result struct {
	Ending Ending `cbor:"1,keyasint"`
	// Paid is what we put in, and Share what we took out.
	Paid  chia.Mojos `cbor:"2,keyasint"`
	Share chia.Mojos `cbor:"3,keyasint"`
}

// Net is what we won, or if negative, lost.
func (r Result) Net() int64 { return int64(r.Share) - int64(r.Paid) }
