package tower

import (
	"errors"
	"fmt"
	"net/http"
)

// A Refusal is a tower's reason for refusing a request. It is the reply's HTTP status, so a client
// never shows text that a tower wrote.
type Refusal int

// The refusals.
const (
	ErrInvalid  Refusal = http.StatusBadRequest
	ErrUnfunded Refusal = http.StatusPaymentRequired
	// ErrUnknownChannel also answers a forged request, so that nobody can probe for another's record.
	ErrUnknownChannel  Refusal = http.StatusForbidden
	ErrNoTower         Refusal = http.StatusNotFound
	ErrRegistered      Refusal = http.StatusConflict
	ErrNoCoin          Refusal = http.StatusGone
	errStaleNonce      Refusal = http.StatusPreconditionFailed
	ErrTooLarge        Refusal = http.StatusRequestEntityTooLarge
	ErrChannelTooSmall Refusal = http.StatusUnprocessableEntity
	ErrRateLimited     Refusal = http.StatusTooManyRequests
	ErrUnavailable     Refusal = http.StatusServiceUnavailable
	ErrFull            Refusal = http.StatusInsufficientStorage
)

var refusalTexts = map[Refusal]string{
	ErrInvalid:         "the request is invalid",
	ErrUnfunded:        "the tower's wallet cannot pay for another channel",
	ErrUnknownChannel:  "the tower has no channel with this key",
	ErrNoTower:         "there is no watchtower at this address",
	ErrRegistered:      "the key is already registered",
	ErrNoCoin:          "the tower's chain has no unspent channel coin with these parameters",
	errStaleNonce:      "the request's nonce is not the current one",
	ErrTooLarge:        "the message is too large",
	ErrChannelTooSmall: "the channel holds less than the fee for a break",
	ErrRateLimited:     "too many requests",
	ErrUnavailable:     "the tower cannot reach its chain or its database",
	ErrFull:            "the tower is at its channel limit",
}

func (r Refusal) Error() string {
	if text, isKnown := refusalTexts[r]; isKnown {
		return text
	}
	return fmt.Sprintf("HTTP status %d", int(r))
}

// ErrForgedReply means that a reply is not authenticated by the channel's tower key.
var ErrForgedReply = errors.New("the tower's reply is not authentic")
