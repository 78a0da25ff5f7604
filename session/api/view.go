// Package api is the whole contract between a player and its front ends: the window, the bots
// and the JSON-lines interface.
//
// A front end holds a [Player]. It subscribes to kinds of [Object], draws them, and answers with
// an [Action]. Objects are plain data and are never changed once published, so they may be kept
// and shared, but not written to. In JSON, amounts are decimal strings.
//
// A player can sit at several tables. Each has a [Dashboard], and perhaps a [Table] and a [BetweenHands],
// all keyed by its session's id. An action at a table names that id, or a state that includes it.
package api

import (
	"context"
	"errors"
	"fmt"
)

// Player is one running profile. It is safe for concurrent use.
type Player interface {
	// Subscribe watches the given kinds, or all of them if none is given. The first update is
	// ready when it returns. Kinds that nobody watches cost nothing.
	Subscribe(kinds ...Kind) Subscription
	// Do returns once the action has been carried out and its patches are queued. It never
	// waits for a wallet, a hub or the peer. An action that changed nothing gives a [*Refusal].
	Do(ctx context.Context, action Action) error
	// RevealRecoveryKey returns the key of the built-in wallet, in groups joined by "-". It needs the
	// passphrase each time, if there is one, and unlocks the wallet. No subscription carries the key.
	RevealRecoveryKey(ctx context.Context, passphrase Secret) (Secret, error)
	History
	// Close stops the player and releases its profile. Open channels are then unguarded.
	Close() error
}

// A Subscription is a stream of updates. It never holds the player up: a slow reader skips the
// versions of an object that a later one has replaced.
type Subscription interface {
	// Next waits for an update. With one ready it succeeds even if ctx is done.
	Next(ctx context.Context) (Update, error)
	Close()
}

// ErrClosed is what Do and Next give once the player has stopped.
var ErrClosed = errors.New("the player has stopped")

// ErrTakenOver is the ErrClosed of a player that has stopped because another program asked for its
// profile. That program gets it when the player is closed.
var ErrTakenOver = fmt.Errorf("%w: another program has taken its profile over", ErrClosed)

// An Update takes a subscriber from one consistent state to another.
type Update struct {
	// Snapshot marks the first update, which adds every watched object. What it shows is not
	// news, so it deserves no sound or animation.
	Snapshot bool    `json:"snapshot,omitempty"`
	Patches  []Patch `json:"patches"`
}

// Op is what a patch does.
type Op string

// A patch carries the whole object, except when removing it.
const (
	OpAdd    Op = "add"
	OpUpdate Op = "update"
	OpRemove Op = "remove"
)

// A Patch changes one object.
type Patch struct {
	Op Op `json:"op"`
	Key
	Object Object `json:"object,omitempty"`
}

// A Key names an object. The ID is empty for a kind that has at most one.
type Key struct {
	Kind Kind   `json:"kind"`
	ID   string `json:"id,omitempty"`
}

// An Object is one thing to show. Objects are values, never pointers.
type Object interface{ Key() Key }

// Kind is a type of object.
type Kind string

// The kinds. Wallet, keyring, hub, settings and safety always exist.
const (
	KindWallet            Kind = "wallet"
	KindKeyring           Kind = "keyring"
	KindWalletAccount     Kind = "account"
	KindHub               Kind = "hub"
	KindSettings          Kind = "settings"
	KindSafety            Kind = "safety"
	KindUI                Kind = "ui"
	KindPlayer            Kind = "player"
	KindChallenge         Kind = "challenge"
	KindDashboard         Kind = "dashboard"
	KindBackgroundSession Kind = "earlier"
	KindTable             Kind = "table"
	KindBetweenHands      Kind = "between"
	KindNotice            Kind = "notice"
	KindChoice            Kind = "choice"
	KindRescan            Kind = "rescan"
	KindLog               Kind = "log"
)

// Kinds lists every kind.
var Kinds = []Kind{
	KindWallet, KindWalletAccount, KindKeyring, KindHub, KindSettings, KindSafety, KindUI, KindPlayer, KindChallenge,
	KindDashboard, KindBackgroundSession, KindTable, KindBetweenHands, KindNotice, KindChoice, KindRescan, KindLog,
}

// An ActionError says why an action was not carried out.
type ActionError struct {
	Cause string `json:"cause"`
	// Field is the JSON name of the form field at fault, if one is.
	Field string `json:"field,omitempty"`
	// Stale means that the action was drawn for a state that has passed, or was sent twice. A
	// newer state is already on its way, so there is nothing to tell the user.
	Stale bool `json:"stale,omitempty"`
}

func (r *ActionError) Error() string { return r.Cause }

// IsStale reports whether err refuses an action as stale.
func IsStale(err error) bool {
	refusal, ok := errors.AsType[*ActionError](err)
	return ok && refusal.Stale
}

// Refuse returns a [*Refusal] with a formatted cause.
func Refuse(format string, args ...any) error {
	return &ActionError{Cause: fmt.Sprintf(format, args...)}
}

// RefuseField is Refuse for the form field with this JSON name.
func RefuseField(field, format string, args ...any) error {
	return &ActionError{Field: field, Cause: fmt.Sprintf(format, args...)}
}

// RefuseStale returns the [*Refusal] of an action that was drawn for a state that has passed.
func RefuseStale(cause string) error { return &ActionError{Cause: cause, Stale: true} }
