package session

import (
	"cmp"
	"crypto/rand"
	"io"
	"net/http"

	"hotpotato/games"
	"hotpotato/games/catalog"
	"hotpotato/hubclient"
	"hotpotato/session/keyring"
	"hotpotato/session/matchmaking"
	"hotpotato/session/monitor"
	"hotpotato/session/store"
	"hotpotato/session/table"
	"hotpotato/session/wallets"
)

// Options say where a player is stored and what it connects to. Every field is optional.
type Options struct {
	// Dir is the profile's directory. Without one, nothing outlives Close.
	Dir string
	// Store is used instead of Dir, and is closed with the player.
	Store Store
	// DialHub replaces the hub's sockets.
	DialHub func(hubclient.Config) Hub
	// Towers are the addresses of watchtowers, which are used in place of the hub's.
	Towers []string
	// TowerTransport replaces the network for watchtowers. With DialHub and without this, none is used.
	TowerTransport http.RoundTripper
	// Wallets are the kinds on offer: by default, [wallets.DefaultKinds].
	Wallets []wallets.Kind
	// Catalog has the games on offer: by default, [catalog.Standard].
	Catalog games.Catalog
	// Monitor lets several players share their reads of the chain. The caller closes it, after them.
	Monitor *monitor.Monitor
	// Entropy makes every key and seed. Give one only to repeat a run with play money.
	Entropy io.Reader
	// KDFParams are the cost of a new passphrase: by default, [keyring.DefaultKDFParams]. Tests lower them.
	KDFParams keyring.KDFParams
	// Cheat makes the player dishonest. It is shown no channel on a real network.
	Cheat Cheat
	// MaxTables is the number of unfinished sessions at which the player takes no more. The default is 1.
	MaxTables int
	// GuardOnly finishes the profile's sessions, and starts no new session or hand.
	GuardOnly bool

	usesTowers bool
}

// A Cheat stands between a dishonest player's channel and the world.
type Cheat = table.Cheat

// Store is where a player's state survives. [store.Store] implements it, and documents the methods.
type Store interface {
	Load() map[string]store.Records
	Commit(store.Batch) error
	LoadArchive(store.ArchiveFilter) ([]store.ArchiveEntry, error)
	RepairFiles() (*store.Repair, error)
	Scrub() error
	History() *store.History
	TakeoverRequested() bool
	Close() error
}

// Hub is a connection to a hub. [hubclient.Client] implements it, and documents the methods.
type Hub interface {
	matchmaking.Hub
	Events() <-chan hubclient.Event
	Send(peerID string, payloads ...[]byte) error
	SetBusy(busy bool)
	SetAlias(alias string)
	SetNetwork(network string)
	Close()
}

func (o *Options) applyDefaults() (err error) {
	if o.Towers, err = parseTowerURLs(o.Towers); err != nil {
		return err
	}
	o.usesTowers = o.DialHub == nil || o.TowerTransport != nil
	o.MaxTables = cmp.Or(o.MaxTables, 1)
	o.KDFParams = cmp.Or(o.KDFParams, keyring.DefaultKDFParams())
	if o.DialHub == nil {
		o.DialHub = func(config hubclient.Config) Hub { return hubclient.Connect(config) }
	}
	if o.Wallets == nil {
		o.Wallets = wallets.DefaultKinds()
	}
	if o.Catalog == nil {
		o.Catalog = catalog.Standard()
	}
	if o.Entropy == nil {
		o.Entropy = rand.Reader
	}
	switch {
	case o.Store != nil:
	case o.Dir == "":
		o.Store = store.NewInMemory()
	default:
		opened, err := store.Open(o.Dir)
		if err != nil {
			return err
		}
		o.Store = opened
	}
	return nil
}
