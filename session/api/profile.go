package api

import (
	"strconv"
	"time"

	"hotpotato/engine/chia"
)

// ConnectionState is the state of a connection to a hub or a wallet.
type ConnectionState string

// A link is inactive when its socket looks open but has been silent for too long.
const (
	Disconnected ConnectionState = "disconnected"
	Connecting   ConnectionState = "connecting"
	Connected    ConnectionState = "connected"
	Reconnecting ConnectionState = "reconnecting"
	Inactive     ConnectionState = "inactive"
)

// The kinds of wallet.
const (
	BuiltinWallet   = "builtin"       // its key is in the profile
	SimulatorWallet = "simulator"     // play money on a practice chain
	ChiaWallet      = "chia"          // Chia's own, on this computer
	WalletConnect   = "walletconnect" // paired by a QR code
)

// Wallet is the chosen wallet and the chain it is on.
type Wallet struct {
	Options []WalletOption `json:"options"`
	// Kind and Fields are what was last given to ConnectWallet, with the keys in node URLs redacted.
	Kind    string            `json:"kind,omitempty"`
	Fields  map[string]string `json:"fields,omitempty"`
	Link    ConnectionState   `json:"link"`
	Problem string            `json:"problem,omitempty"`
	// Prompt says what to approve where, and PairingURI is to be shown as a QR code.
	Prompt     string `json:"prompt,omitempty"`
	PairingURI string `json:"pairing_uri,omitempty"`
	// NeedsPassphrase says that a buy-in or a fee top-up is waiting for UnlockWallet.
	NeedsPassphrase bool `json:"needs_passphrase,omitempty"`

	// Sources are the nodes that the chain may be read from, in order of preference.
	Sources []Source `json:"sources,omitempty"`

	// A public test network has neither PlayMoney nor RealMoney, and is played as if it were real.
	Network    string     `json:"network,omitempty"`
	PlayMoney  bool       `json:"play_money"`
	RealMoney  bool       `json:"real_money"`
	Address    string     `json:"address,omitempty"`
	PuzzleHash chia.Hash  `json:"puzzle_hash,omitzero"`
	Balance    chia.Mojos `json:"balance,string"`
	Height     uint32     `json:"height"`
	Synced     bool       `json:"synced"`
	// BalanceReadAt is when a WalletConnect wallet last gave Balance. BalanceNote puts that age, and
	// any problem with the figure, in words. Other wallets are read at each block, and have neither.
	BalanceReadAt time.Time `json:"balance_read_at,omitzero"`
	BalanceNote   string    `json:"balance_note,omitempty"`
	// Window is the protection window on this network, in words.
	Window string `json:"window,omitempty"`
	TimeoutRules
	// Overhead is the least that a session needs on top of its buy-in: the fee reserve and the fee.
	Overhead chia.Mojos `json:"overhead,string"`
	Fees     FeeQuote   `json:"fees"`
}

// TimeoutRules are the unroll and move timeouts that apply on a network, in blocks.
type TimeoutRules struct {
	// DefaultTimeout is the network's usual timeout.
	DefaultTimeout uint32 `json:"default_timeout,omitempty"`
	// MinTimeout is the player's protection window, or zero where it does not apply.
	MinTimeout uint32 `json:"min_timeout,omitempty"`
}

// A Source is a node. Problem follows the words "it is", and is empty if all is well.
type Source struct {
	Name    string `json:"name"`
	InUse   bool   `json:"in_use"`
	Problem string `json:"problem,omitempty"`
}

// A WalletOption is a kind of wallet, and the form that connects it.
type WalletOption struct {
	Kind   string  `json:"kind"`
	Label  string  `json:"label"`
	About  string  `json:"about"`
	Fields []Field `json:"fields,omitempty"`
	// Sources are shortcuts for the form, with the one to recommend first.
	Sources []SourceOption `json:"sources,omitempty"`
}

// A Field is one line of text in a form. Hint says what an empty one means.
type Field struct {
	Name  string `json:"name"`
	Label string `json:"label"`
	Hint  string `json:"hint,omitempty"`
	// Offers are ready-made entries for a field that holds a list, and Note is what to know first.
	Offers []Offer `json:"offers,omitempty"`
	Note   string  `json:"note,omitempty"`
}

// An Offer adds its Value to a field.
type Offer struct {
	Label string `json:"label"`
	Value string `json:"value"`
}

// Settings are the player's preferences. To change one, send them all back in SetSettings.
type Settings struct {
	// Fee and Reserve are minimums. Under mainnet rules a session takes more if it needs more.
	Fee     chia.Mojos `json:"fee,string" cbor:"fee"`
	Reserve chia.Mojos `json:"reserve,string" cbor:"reserve"`
	// Window is the protection window in blocks. It binds on real networks only.
	Window uint32 `json:"window" cbor:"window"`
	// LossLimit cashes a real-money session out before a hand could lose more. Zero is no limit.
	LossLimit    chia.Mojos `json:"loss_limit,string" cbor:"loss_limit"`
	DoNotDisturb bool       `json:"do_not_disturb" cbor:"do_not_disturb"`
	Blocked      []string   `json:"blocked,omitempty" cbor:"blocked,omitempty"` // hub ids and fingerprints
	// Towers are the addresses of watchtowers to use beside the hub's, which SkipHubTower leaves out.
	Towers       []string `json:"towers,omitempty" cbor:"towers,omitempty"`
	SkipHubTower bool     `json:"skip_hub_tower,omitempty" cbor:"skip_hub_tower,omitempty"`
	// Unit is how amounts are written, in the player's own sentences too.
	Unit chia.Unit `json:"unit" cbor:"unit"`

	// The rest is kept for the window.
	Theme  string  `json:"theme" cbor:"theme"`   // "system", "light" or "dark"
	Scale  float32 `json:"scale" cbor:"scale"`   // 1 is the normal size
	Motion string  `json:"motion" cbor:"motion"` // "normal", "fast" or "off"
	Volume float32 `json:"volume" cbor:"volume"` // 0 to 1
}

// Safety is what a front end must know before it lets the player leave.
type Safety struct {
	// GuardedCount counts the sessions that need this program to keep running, and AtRisk is the
	// money still locked in them. Window is the shortest time that any of them allows for answering a cheat.
	GuardedCount       int           `json:"guarding"`
	AtRisk             chia.Mojos    `json:"at_risk,string"`
	MaxOfflineDuration time.Duration `json:"window_ns"`
	// Reversible is real money that is back in the wallet, in blocks that a reorg could still undo.
	Reversible chia.Mojos `json:"reversible,omitempty,string"`
	// SafeToLeave says that the sessions still guarded can lose nothing while the program is closed.
	// Their money returns when it next runs.
	SafeToLeave bool `json:"safe_to_leave,omitempty"`
	// CoveredAmount is the part of AtRisk that a watchtower guards. Covered says that every session which
	// is not SafeToLeave is covered whole. The program must run again within MaxCoveredDuration.
	CoveredAmount      chia.Mojos    `json:"covered_amount,omitempty,string"`
	Covered            bool          `json:"covered,omitempty"`
	MaxCoveredDuration time.Duration `json:"covered_ns,omitempty"`
	// Resumed says that the session at the table was unfinished when the program started.
	Resumed bool `json:"resumed"`
	// StorageError is why the profile cannot be written. Until it clears, only defenses on chain are sent.
	StorageError string `json:"frozen,omitempty"`
}

// UI is something a front end wants back after a restart, such as its tab or a draft.
type UI struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// LogLine is one of the latest diagnostic lines.
type LogLine struct {
	Number uint64    `json:"number"`
	Time   time.Time `json:"time"`
	Text   string    `json:"text"`
}

// Key implements Object.
func (Wallet) Key() Key { return Key{Kind: KindWallet} }

// Key implements Object.
func (Settings) Key() Key { return Key{Kind: KindSettings} }

// Key implements Object.
func (Safety) Key() Key { return Key{Kind: KindSafety} }

// Key implements Object.
func (u UI) Key() Key { return Key{KindUI, u.Name} }

// Key implements Object.
func (l LogLine) Key() Key { return Key{KindLog, strconv.FormatUint(l.Number, 10)} }
