package api

import "hotpotato/engine/referee"

// An Action is something a front end asks of the player. Actions are values, never pointers.
type Action interface{ action() }

// ConnectWallet chooses one of Wallet.Options, now and at every later start.
type ConnectWallet struct {
	Kind   string            `json:"kind"`
	Fields map[string]string `json:"fields,omitempty"`
}

// The fields of the wallets' forms.
const (
	// NodeField names the chain source by URL. Without it the Simulator uses the hub's practice
	// chain. The other wallets take a list, in which "local", the default, is this computer's node.
	NodeField = "node"
	// RootField is Chia's folder. Without it, the place is the one where Chia itself looks.
	RootField = "root"
	// ProjectField and RelayField are WalletConnect's project id and relay.
	ProjectField = "project_id"
	RelayField   = "relay"
)

// DisconnectWallet forgets the wallet. Open sessions go on, and their chains are still watched.
type DisconnectWallet struct{}

// ConnectHub joins a hub, now and at every later start. An empty Alias keeps the current one.
type ConnectHub struct {
	Address string `json:"address"`
	Alias   string `json:"alias,omitempty"`
}

// DisconnectHub leaves the hub. During a session it asks first, unless Confirmed.
type DisconnectHub struct {
	Confirmed bool `json:"confirmed,omitempty"`
}

// ForgetHub takes an address off the saved list.
type ForgetHub struct {
	Address string `json:"address"`
}

// SetAlias changes the name that others see.
type SetAlias struct {
	Alias string `json:"alias"`
}

// SendChallenge offers a session, and is our consent to it. A zero TheirBuyIn means the same as
// ours, and a zero timeout the default. First, if set, is proposed once the channel is active.
type SendChallenge struct {
	Player string       `json:"player"`
	Terms  SessionTerms `json:"terms"`
	First  *HandTerms   `json:"first,omitempty"`
	// Fingerprint, from an invitation or a contact, refuses the session if the peer proves another key.
	Fingerprint string `json:"fingerprint,omitempty"`
}

// AnswerChallenge accepts or declines an incoming challenge. Accepting is our consent.
type AnswerChallenge struct {
	ID     string `json:"id"`
	Accept bool   `json:"accept"`
	// Fingerprint is as in SendChallenge.
	Fingerprint string `json:"fingerprint,omitempty"`
}

// CancelChallenge withdraws our challenge.
type CancelChallenge struct{}

// Press presses a dashboard button. CashOut and GoOnChain work whenever they make sense, shown or
// not. Confirmed skips the question that GoOnChain and Abandon ask.
type Press struct {
	Session   string   `json:"session"`
	Button    ButtonID `json:"button"`
	Confirmed bool     `json:"confirmed,omitempty"`
	// Automatic marks a press that no person decided on. It is refused as stale if it would take a
	// session with Dashboard.PossibleDataLoss on chain.
	Automatic bool `json:"automatic,omitempty"`
}

// KeepDealing proposes and accepts each next hand on the terms of the last, while it is on.
type KeepDealing struct {
	Session string `json:"session"`
	On      bool   `json:"on"`
	// Hands, if not zero, cashes out once the session has that many finished hands.
	Hands int `json:"hands,omitempty"`
}

// Propose offers a hand. State is that of Between.
type Propose struct {
	State string    `json:"state"`
	Terms HandTerms `json:"terms"`
}

// PlayAgain proposes BetweenHands.RepeatTerms, or accepts if the peer has asked for the same.
type PlayAgain struct {
	State string `json:"state"`
}

// Withdraw takes our proposal back.
type Withdraw struct {
	State string `json:"state"`
}

// Play acts at the table. State is that of the Table.
type Play struct {
	State string `json:"state"`
	referee.Action
}

// Answer picks one of a choice's options.
type Answer struct {
	Choice string `json:"choice"`
	Option string `json:"option"`
}

// Dismiss removes a notice.
type Dismiss struct {
	Notice string `json:"notice"`
}

// SetSettings replaces the settings. Sessions already open keep their fee, reserve and window.
type SetSettings struct {
	Settings Settings `json:"settings"`
}

// SetUI keeps a UI object. An empty Value removes it.
type SetUI struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// CloseTable clears the table of a session that has its receipt. If its money has yet to return, it
// then shows as Earlier.
type CloseTable struct {
	Session string `json:"session"`
}

// StartOver clears every table, the notices and the UI objects, without asking. An unfinished
// session goes on chain and is seen through in the background.
type StartOver struct{}

func (ConnectWallet) action()    {}
func (DisconnectWallet) action() {}
func (ConnectHub) action()       {}
func (DisconnectHub) action()    {}
func (ForgetHub) action()        {}
func (SetAlias) action()         {}
func (SendChallenge) action()    {}
func (AnswerChallenge) action()  {}
func (CancelChallenge) action()  {}
func (Press) action()            {}
func (KeepDealing) action()      {}
func (Propose) action()          {}
func (PlayAgain) action()        {}
func (Withdraw) action()         {}
func (Play) action()             {}
func (Answer) action()           {}
func (Dismiss) action()          {}
func (SetSettings) action()      {}
func (SetUI) action()            {}
func (CloseTable) action()       {}
func (StartOver) action()        {}
