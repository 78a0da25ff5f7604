package api

import (
	"time"

	"hotpotato/engine"
	"hotpotato/engine/chia"
	"hotpotato/engine/referee"
)

// Liveness is what is known of the peer's connection.
type Liveness string

// A peer is degraded after half a minute of silence or a failed delivery, and dead once the
// session no longer goes through them.
const (
	PeerUnknown   Liveness = "unknown"
	PeerConnected Liveness = "connected"
	PeerDegraded  Liveness = "degraded"
	PeerDead      Liveness = "dead"
)

// Dashboard is a session at a table. It stays after the session ends, until CloseTable or until
// another session begins.
type Dashboard struct {
	Session string `json:"session"`
	// TableNumber orders the tables. The next session with the same opponent takes over this one's.
	TableNumber int    `json:"table_number"`
	Peer        Person `json:"peer"`
	// Relation is what the peer was to the player when they proved their key, and is empty until then.
	Relation  Relation     `json:"relation,omitempty"`
	Liveness  Liveness     `json:"liveness"`
	Terms     SessionTerms `json:"terms"`
	PlayMoney bool         `json:"play_money"`
	// TimeoutRules are those of the session's network, whichever wallet is connected now.
	TimeoutRules

	Phase engine.Phase `json:"phase"`
	// Label is the phase in a word or two, and Sentence what is awaited and for how long.
	Label      string `json:"label"`
	StatusText string `json:"sentence"`
	// Step counts from 1 to Steps while opening or closing. Both are otherwise 0.
	Step      int       `json:"step,omitempty"`
	StepCount int       `json:"steps,omitempty"`
	Deadline  *Deadline `json:"until,omitempty"`
	ChainWait
	// WaitingSince is when the peer last left us waiting. It is zero unless the next step is theirs.
	WaitingSince time.Time `json:"waiting_since,omitzero"`
	// Stalled says that they have taken long enough to offer the player a way out.
	Stalled bool `json:"stalled,omitempty"`
	// ForceCloseText then says what going on chain would take, cost and leave the player, if they can go.
	ForceCloseText string `json:"way_out,omitempty"`
	// Alarm is a danger to the money that the player must see, such as a chain out of reach.
	Alarm string `json:"alarm,omitempty"`
	// PossibleDataLoss says that the profile may be an old copy. Play has stopped, and only a
	// person may decide to go on chain.
	PossibleDataLoss bool `json:"possible_data_loss,omitempty"`
	// CloseOffer is set while the opponent offers to close a session that was restored from a channel backup.
	CloseOffer *CloseOffer `json:"close_offer,omitempty"`
	Coverage

	LocalBalance  chia.Mojos `json:"mine,string"`
	RemoteBalance chia.Mojos `json:"theirs,string"`
	InPlay        chia.Mojos `json:"in_play,string"`
	Profit        int64      `json:"profit,string"`
	Potato        bool       `json:"potato"`
	Hands         int        `json:"hands"` // finished
	Updates       uint64     `json:"updates"`
	// FeeReserve is what is left for fees. It returns to the wallet when the session ends.
	FeeReserve chia.Mojos `json:"fee_reserve,string"`
	// LossLeft is what the loss limit still allows, where one applies.
	LossLeft *chia.Mojos `json:"loss_left,omitempty,string"`

	// Buttons has the main button first. Once the session is over it is empty, or has Discard.
	Buttons []Button `json:"buttons,omitempty"`
	// KeepDealing and Leaving are the standing wishes for when this hand ends.
	KeepDealing bool `json:"keep_dealing"`
	Leaving     bool `json:"leaving"`

	Coins []Coin `json:"coins,omitempty"`
	// Games has a row for each game of a hand that went on chain.
	Games []GameRow `json:"games,omitempty"`
	// Receipt is set once every result is known, when a new session may start.
	Receipt *Receipt `json:"receipt,omitempty"`
	// Rematch is set once the session is closing or over, or a balance no longer covers the last hand.
	Rematch *RematchOffer `json:"rematch,omitempty"`
}

// Coverage says what a watchtower guards while the channel is open. It is otherwise empty, as it is in
// practice.
type Coverage struct {
	// Covered says that a tower has acknowledged the present balances, so the player may go offline.
	Covered bool `json:"covered"`
	// Uncovered is otherwise the most that staying offline could cost.
	Uncovered chia.Mojos `json:"uncovered,omitempty,string"`
	// CoverageLabel says so in a few words, and CoverageText in a sentence with the reason.
	CoverageLabel string `json:"coverage_label,omitempty"`
	CoverageText  string `json:"coverage,omitempty"`
}

// ChainWait is where a session stands with its chain.
type ChainWait struct {
	// Height is the latest block that it has acted on.
	Height  uint32         `json:"height"`
	Awaited engine.Awaited `json:"awaited,omitempty"`
	// Busy says that a push, or the first read of some coins, is still in progress.
	Busy bool `json:"busy,omitempty"`
}

// A Deadline is a block that something waits for or must come before.
type Deadline struct {
	Height            uint32        `json:"height"`
	Blocks            uint32        `json:"blocks"`
	EstimatedDuration time.Duration `json:"about_ns"`
	// Urgent marks the last third of the time for our own move.
	Urgent bool `json:"urgent,omitempty"`
}

// ButtonID says what a dashboard button does.
type ButtonID string

// GoOnChain and Abandon ask for confirmation with a Choice.
const (
	Cancel         ButtonID = "cancel"
	CashOut        ButtonID = "cash_out"
	LeaveAfterHand ButtonID = "leave_after_hand"
	Stay           ButtonID = "stay" // takes LeaveAfterHand back
	GoOnChain      ButtonID = "go_on_chain"
	Agree          ButtonID = "agree"   // to the state that the opponent has published; only a person may
	Abandon        ButtonID = "abandon" // clears the table; the money is seen home in the background
	Discard        ButtonID = "discard" // ends a play-money session whose chain is gone, an Earlier one too
	Waiting        ButtonID = "waiting" // always disabled
)

// A Button is pressed with Press.
type Button struct {
	ID       ButtonID `json:"id"`
	Label    string   `json:"label"`
	Disabled bool     `json:"disabled,omitempty"`
}

// Coin is a coin's id, for copying.
type Coin struct {
	Label string    `json:"label"`
	ID    chia.Hash `json:"id"`
}

// GameRow is one game's progress on chain.
type GameRow struct {
	Game     uint64         `json:"game"`
	Sentence string         `json:"sentence"`
	End      referee.Ending `json:"end,omitempty"`
}

// A Receipt accounts for a session. Its JSON is the result line of a bot.
type Receipt struct {
	End     engine.Phase `json:"end"`
	Hands   int          `json:"hands"`
	Updates uint64       `json:"updates"`
	BuyIn   chia.Mojos   `json:"buy_in,string"`
	// Payout is our part of the channel, before fees and without the returned reserve.
	Payout           chia.Mojos `json:"payout,string"`
	Fees             chia.Mojos `json:"fees,string"`
	PayoutPuzzleHash chia.Hash  `json:"payout_puzzle_hash"`
	Won              int64      `json:"won,string"`
	// Loss is what an earlier state, paid out in place of the latest, has cost us. Unclaimed is what we
	// left on chain because claiming it would cost more. Payout and Won include neither.
	Loss      chia.Mojos `json:"loss,omitempty,string"`
	Unclaimed chia.Mojos `json:"unclaimed,omitempty,string"`
	// Cause says why a session failed or left the clean path.
	Cause string `json:"cause,omitempty"`
	// FundsReturned says that all the money, reserve included, is back at the payout address.
	FundsReturned bool `json:"home"`
}

// BackgroundSession is a session that has left the table and is watched until its results are buried.
type BackgroundSession struct {
	Session    string       `json:"session"`
	Peer       Person       `json:"peer"`
	Phase      engine.Phase `json:"phase"`
	StatusText string       `json:"sentence"`
	AtRisk     chia.Mojos   `json:"at_risk,string"`
	Receipt    *Receipt     `json:"receipt,omitempty"`
	// CanDiscard says that its practice chain is gone, and that Press takes Discard for it.
	CanDiscard bool `json:"can_discard,omitempty"`
	ChainWait
}

// Key implements Object.
func (d Dashboard) Key() Key { return Key{KindDashboard, d.Session} }

// Key implements Object.
func (e BackgroundSession) Key() Key { return Key{KindBackgroundSession, e.Session} }
