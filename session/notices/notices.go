// Package notices defines what a player is told, as data. A profile stores these values, and package
// present puts them into words each time that they are shown.
package notices

import (
	"time"

	"hotpotato/engine"
	"hotpotato/engine/chia"
	"hotpotato/engine/referee"
	"hotpotato/session/api"
	"hotpotato/session/transport"
)

// A Kind says what has happened. Its value is stored.
type Kind string

// The notices about one session.
const (
	// Retracted removes the session's notices on the Notice's Topic, and is never stored.
	Retracted Kind = "retracted"

	NotOpened        Kind = "not_opened"
	FundingUndone    Kind = "funding_undone"
	OnChain          Kind = "on_chain"
	StaleState       Kind = "stale_state"
	PossibleDataLoss Kind = "possible_data_loss"
	SessionRestored  Kind = "session_restored" // from a channel backup
	ChainUnreadable  Kind = "chain_unreadable" // with Err
	CoinMissing      Kind = "coin_missing"
	LossLimitReached Kind = "loss_limit_reached"
	LocalBalanceLow  Kind = "local_balance_low"
	RemoteBalanceLow Kind = "remote_balance_low"
	HandRefused      Kind = "hand_refused"      // our own terms, with Err
	ProposalDeclined Kind = "proposal_declined" // by us, with Err or else DeclineReason
	PeerDeclined     Kind = "peer_declined"     // with DeclineReason
	GameEndedBadly   Kind = "game_ended_badly"  // with Ending
	TopUpRequested   Kind = "top_up_requested"  // with Amount
	TopUpPrompted    Kind = "top_up_prompted"   // likewise, from a wallet that asks the player
	TopUpLocked      Kind = "top_up_locked"
	TopUpFailed      Kind = "top_up_failed" // with Amount and Err

	// These two explain what happened while the player was away.
	StoppedByTower    Kind = "stopped_by_tower"
	UnrolledWhileAway Kind = "unrolled_while_away"
)

// The notices that say why a challenge led to no session.
const (
	ChallengeFailed      Kind = "challenge_failed"      // with Err
	ChallengeNotSent     Kind = "challenge_not_sent"    // with Err
	RefusedByHub         Kind = "refused_by_hub"        // with Err
	ChallengeLapsed      Kind = "challenge_lapsed"      // with Err: the hub refused our acceptance
	ChallengeInterrupted Kind = "challenge_interrupted" // the connection to the hub dropped
	ChallengeDeclined    Kind = "challenge_declined"    // the hub says that it was not accepted
	NoAdvisory           Kind = "no_advisory"           // we accepted, and the hub did not connect us
	NoInvitation         Kind = "no_invitation"         // they accepted, and sent no invitation
	RematchExpired       Kind = "rematch_expired"       // with Err, the last delay, which may be nil
	RejectedByUs         Kind = "rejected_by_us"        // with RejectReason
	RejectedByPeer       Kind = "rejected_by_peer"      // with RejectReason
)

// The notices about the profile.
const (
	MoneyFound       Kind = "money_found"
	MoneyRecovered   Kind = "money_recovered" // with Amount, by a recovery scan
	HistoryDamaged   Kind = "history_damaged"
	FilesRewritten   Kind = "files_rewritten"     // with Directory, and ArchiveDirectory if other files were there
	WalletAdopted    Kind = "wallet_adopted"      // the profile has taken the wallet in its directory's key file
	WalletSetAside   Kind = "wallet_set_aside"    // with Directory, where another wallet's key file has gone
	PlainKeyInBackup Kind = "plain_key_in_backup" // with Directory
	KeyFileDamaged   Kind = "key_file_damaged"    // with Directory, where it has gone
)

// A Notice is a Kind and the values that its sentences need. It may outlive its session.
type Notice struct {
	ID        string    `cbor:"id"`
	SessionID string    `cbor:"session_id,omitempty"`
	Kind      Kind      `cbor:"kind,omitempty"`
	Topic     api.Topic `cbor:"topic"`

	// Err is stored as Cause.
	Err       error  `cbor:"-"`
	Cause     string `cbor:"cause,omitempty"`
	PeerAlias string `cbor:"peer_alias,omitempty"`

	Amount chia.Mojos `cbor:"amount,omitempty"`
	// TimeoutBlocks is the least timeout that a decline or a rejection asks for, and otherwise the unroll timeout.
	TimeoutBlocks uint32           `cbor:"timeout_blocks,omitempty"`
	BlockTime     time.Duration    `cbor:"block_time,omitempty"`
	Ending        referee.Ending   `cbor:"ending,omitempty"`
	DeclineReason engine.Reason    `cbor:"decline_reason,omitempty"`
	RejectReason  transport.Reason `cbor:"reject_reason,omitempty"`
	// PeerProtocol is the peer's text, and is only compared with ours.
	PeerProtocol string `cbor:"peer_protocol,omitempty"`

	Directory        string `cbor:"directory,omitempty"`
	ArchiveDirectory string `cbor:"archive_directory,omitempty"`

	// A notice stored in format 1 has no Kind, and has these instead.
	Title string `cbor:"title,omitempty"`
	Text  string `cbor:"text,omitempty"`
	Alarm bool   `cbor:"alarm,omitempty"`
}

// NewDecline returns a notice of kind for a proposal that was not accepted.
func NewDecline(kind Kind, ended engine.ProposalEnded) Notice {
	return Notice{Kind: kind, DeclineReason: ended.Reason, TimeoutBlocks: ended.MinTimeoutBlocks}
}

// NewRejection returns a notice of kind for a session with peer that was rejected.
func NewRejection(kind Kind, peer api.Person, reject transport.Reject) Notice {
	return Notice{Kind: kind, PeerAlias: peer.Alias, RejectReason: reject.Reason, TimeoutBlocks: reject.MinUnrollTimeout, PeerProtocol: reject.Protocol}
}

// MayBeBusy reports whether the cause could be no more than a busy peer or an interrupted connection.
func (n Notice) MayBeBusy() bool {
	switch n.Kind {
	case ChallengeNotSent, RefusedByHub, ChallengeInterrupted, ChallengeDeclined:
		return true
	case RejectedByPeer:
		return n.RejectReason == transport.Busy
	}
	return false
}
