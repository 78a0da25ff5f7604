package api

// Queue is where a notice shows. Each queue shows its oldest notice until that is dismissed.
type Queue string

// Channel notices cover the session, and game notices only the table.
const (
	ChannelQueue Queue = "channel"
	GameQueue    Queue = "game"
)

// Topic says what a notice or a choice is about, for a front end that does not read its text.
type Topic string

// The topics of notices.
const (
	TopicChannel      Topic = "channel_state"      // a session failed or went on chain; a new one replaces the last
	TopicSessionOver  Topic = "session_over"       // no further hand can be afforded
	TopicChallenge    Topic = "challenge_declined" // our challenge came to nothing
	TopicProfileError Topic = "trouble"            // with a wallet, a chain, a hub or the profile
	TopicUnguarded    Topic = "unguarded"          // the chain cannot be read; it goes by itself when that is over
	TopicMoneyFound   Topic = "money_found"        // under the keys of a finished session
	TopicCoinMissing  Topic = "coin_missing"       // the chain source omits a coin; it goes by itself too
	TopicReserveLow   Topic = "reserve_low"        // a dispute needs more fee reserve from the wallet
	TopicWalletKey    Topic = "wallet_key"         // the built-in wallet's key file was adopted or moved
	TopicAbsence      Topic = "absence"            // what the opponent did on chain while the player was away
	TopicGameEnded    Topic = "game_ended"         // badly, on chain
	TopicHandDeclined Topic = "hand_declined"      // a proposal came to nothing
)

// The topics of choices.
const (
	TopicConsent    Topic = "consent"  // to a session whose terms the player has not yet agreed to
	TopicProposal   Topic = "proposal" // of a hand, by the peer
	TopicGoOnChain  Topic = "go_on_chain"
	TopicAbandon    Topic = "abandon"
	TopicDisconnect Topic = "disconnect" // from the hub, during a session
)

// A Notice tells the player something, and stays until it is dismissed.
type Notice struct {
	ID    string `json:"id"`
	Queue Queue  `json:"queue"`
	Topic Topic  `json:"topic"`
	Title string `json:"title"`
	Text  string `json:"text"`
	Alarm bool   `json:"alarm,omitempty"`
	// MayBeBusy, with TopicChallenge, says that the opponent has not certainly refused: a hub ends a
	// player's other challenges as declined when one is accepted.
	MayBeBusy bool `json:"may_be_busy,omitempty"`
	// SessionID is empty unless the notice is about one session.
	SessionID string `json:"session_id,omitempty"`
}

// A Choice is a question, answered with Answer. It goes away when it no longer applies.
type Choice struct {
	ID      string   `json:"id"`
	Topic   Topic    `json:"topic"`
	Title   string   `json:"title"`
	Text    string   `json:"text"`
	Options []Option `json:"options"`
	// SessionID is empty unless the question is about one session that has begun.
	SessionID string `json:"session_id,omitempty"`
	// Peer and Session are set for TopicConsent, and Hand for TopicProposal.
	Peer    *Person       `json:"peer,omitempty"`
	Session *SessionTerms `json:"session,omitempty"`
	Hand    *HandTerms    `json:"hand,omitempty"`
	// CloseOffer is set for TopicCloseOffer.
	CloseOffer *CloseOffer `json:"close_offer,omitempty"`
	// OutOfTurn says that the proposed hand changes who is due to go first.
	OutOfTurn bool `json:"out_of_turn,omitempty"`
}

// Every choice has these two options, in this order.
const (
	Yes = "yes"
	No  = "no"
)

// An Option is one answer to a choice.
type Option struct {
	ID    string `json:"id"`
	Label string `json:"label"`
}

// Key implements Object.
func (n Notice) Key() Key { return Key{KindNotice, n.ID} }

// Key implements Object.
func (c Choice) Key() Key { return Key{KindChoice, c.ID} }
