package keyring

import (
	"fmt"
	"io"
	"strconv"
)

const redactedText = "(secret)"

// redacted is embedded in each struct that holds a secret.
type redacted struct{}

// Format implements [fmt.Formatter] without revealing the secret.
func (redacted) Format(f fmt.State, _ rune) { _, _ = io.WriteString(f, redactedText) }

// MarshalJSON implements json.Marshaler without revealing the secret.
func (redacted) MarshalJSON() ([]byte, error) { return []byte(strconv.Quote(redactedText)), nil }

// Format implements [fmt.Formatter] without revealing the seed.
func (Seed) Format(f fmt.State, verb rune) { redacted{}.Format(f, verb) }

// MarshalJSON implements json.Marshaler without revealing the seed.
func (Seed) MarshalJSON() ([]byte, error) { return redacted{}.MarshalJSON() }
