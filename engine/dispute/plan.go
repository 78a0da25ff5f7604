package dispute

import (
	"hotpotato/engine/chia"
	"hotpotato/engine/fees"
	"hotpotato/engine/puzzles"
)

// A Stage is how far the channel coin and its descendants have come. The values are stored.
type Stage uint8

// The stages.
const (
	StageUnfunded   Stage = 0
	StageConfirming Stage = 6 // funded, but not yet deep enough to play
	StageOpen       Stage = 1
	StageClosed     Stage = 2
	StageUnrolling  Stage = 3
	StageUnrolled   Stage = 4
	StageStale      Stage = 5 // unrolled to a state that its publisher provably knew to be old
)

// A Purpose says what a bundle is for.
type Purpose string

// The spends of a channel and its games.
const (
	PurposeClose   Purpose = "close"
	PurposeUnroll  Purpose = "unroll"
	PurposePreempt Purpose = "preempt"
	PurposeFinish  Purpose = "finish"
	PurposeAgree   Purpose = "agree"
	PurposeMove    Purpose = "move"
	PurposeAccept  Purpose = "accept"
	PurposeTimeout Purpose = "timeout"
	PurposeSlash   Purpose = "slash"
)

// Awaited is what a channel waits for. The values are stored.
type Awaited string

// What a dispute waits for.
const (
	AwaitNothing      Awaited = ""
	AwaitConfirmation Awaited = "confirmation" // a spend that we have pushed
	AwaitUnroll       Awaited = "unroll"       // the published state, to mature
	AwaitPreempt      Awaited = "preempt"      // our answer to an old state, to confirm
	AwaitConsent      Awaited = "consent"      // the player's consent to a state whose latch is broken
	AwaitOurMove      Awaited = "our_move"     // the player's action, on chain
	AwaitTheirMove    Awaited = "their_move"   // the opponent's move on chain, or their timeout
	AwaitDepth        Awaited = "depth"        // their move, to be deep enough to answer
)

// A Wait is what is awaited, and until which height if there is a limit.
type Wait struct {
	What  Awaited `cbor:"1,keyasint,omitempty"`
	Until uint32  `cbor:"2,keyasint,omitempty"`
}

// A Spend is an unsigned spend that should be on chain, and what it is worth.
type Spend struct {
	puzzles.Spend
	fees.Terms
	Purpose Purpose
	// Release is the spend of the latch that must join a finish, or nil. It needs no signature.
	Release *puzzles.Spend
	// GameIndex is the index in Channel.Games of the game that a move, accept, timeout or slash is in.
	GameIndex int
}

// A Plan is what one snapshot shows of a funded channel, and what to do about it.
type Plan struct {
	Stage  Stage
	Wait   Wait
	Spends []Spend
	// Games has an entry for each of Channel.Games once the channel is closed or unrolled. The entry
	// of a game that could not be followed is nil.
	Games []*GameStatus
	// UnknownGameCoins are children of the unroll coin that match none of Channel.Games, and that have
	// not been paid out.
	UnknownGameCoins []chia.Coin

	// Resolved says that every result is known, and that nothing is left that is worth claiming.
	Resolved bool
	// Payout is what the channel has paid us so far, and Unclaimed what we leave in game coins because
	// the fee would be more.
	Payout, Unclaimed chia.Mojos
	// LastSpendHeight is the height of the last spend that these results rest on.
	LastSpendHeight uint32
	// DefenseCost bounds the cost of the spends that can still be forced on us, Spends included.
	DefenseCost uint64
	// LiveGameCount is the number of game coins that are live, or that a pending unroll can make.
	// IdleGameCount is the number of live ones for which Spends has nothing.
	LiveGameCount, IdleGameCount int

	// UnrollCoin is nil until the channel is unrolled. PeerUnrolled says who published it.
	UnrollCoin   *chia.CoinRecord
	PeerUnrolled bool
	// LatchBroken says that the unroll coin is unspent, and cannot finish before puzzles.LatchExpiry.
	LatchBroken bool
	// NeedsConsent says that we would agree to the peer's published state if the player consented.
	// PublishedBalance is then what that state pays us outside any game.
	NeedsConsent     bool
	PublishedBalance chia.Mojos
}

// Await records wait if it is more pressing than the present one: the player's own move comes
// first, and then the earliest height.
func (w *Wait) Await(wait Wait) {
	if isOurMove := wait.What == AwaitOurMove; isOurMove != (w.What == AwaitOurMove) {
		if isOurMove {
			*w = wait
		}
	} else if w.What == AwaitNothing || wait.Until < w.Until {
		*w = wait
	}
}
