package hubwire

import (
	"cmp"
	"fmt"
	"strconv"
)

// The range of terms that a hub passes on.
const (
	MaxAmount  = 1_000_000_000_000_000_000 // mojos
	MinTimeout = 3                         // blocks
	MaxTimeout = 30
)

// Terms are what a challenge proposes. A zero timeout is unspecified.
type Terms struct {
	ChallengerAmount uint64 `json:"ChallengerAmount"`
	TargetAmount     uint64 `json:"TargetAmount"`
	ChannelTimeout   uint32 `json:"ChannelTimeout"`
	UnrollTimeout    uint32 `json:"UnrollTimeout"`
}

// TermsText is the wire form of Terms: decimal strings, not yet validated.
type TermsText struct {
	ChallengerAmount string `json:"challenger_amount,omitempty"`
	TargetAmount     string `json:"target_amount,omitempty"`
	ChannelTimeout   string `json:"channel_timeout,omitempty"`
	UnrollTimeout    string `json:"unroll_timeout,omitempty"`
}

// Text returns the terms in their wire form.
func (t Terms) Text() TermsText {
	decimal := func(n uint64) string {
		if n == 0 {
			return ""
		}
		return strconv.FormatUint(n, 10)
	}
	return TermsText{
		decimal(t.ChallengerAmount), decimal(t.TargetAmount),
		decimal(uint64(t.ChannelTimeout)), decimal(uint64(t.UnrollTimeout)),
	}
}

// Parse checks that every number is plain decimal and in range.
func (t TermsText) Parse() (Terms, error) {
	challenger, err1 := parseInRange("the challenger's buy-in", t.ChallengerAmount, 1, MaxAmount)
	target, err2 := parseInRange("the opponent's buy-in", t.TargetAmount, 1, MaxAmount)
	channel, err3 := parseTimeout("the channel timeout", t.ChannelTimeout)
	unroll, err4 := parseTimeout("the unroll timeout", t.UnrollTimeout)
	if err := cmp.Or(err1, err2, err3, err4); err != nil {
		return Terms{}, err
	}
	return Terms{challenger, target, channel, unroll}, nil
}

func parseTimeout(name, text string) (uint32, error) {
	if text == "" {
		return 0, nil
	}
	blocks, err := parseInRange(name, text, MinTimeout, MaxTimeout)
	return uint32(blocks), err
}

func parseInRange(name, text string, minValue, maxValue uint64) (uint64, error) {
	n, err := strconv.ParseUint(text, 10, 64)
	if err != nil || text[0] == '0' || n < minValue || n > maxValue {
		return 0, fmt.Errorf("%s must be a whole number from %d to %d", name, minValue, maxValue)
	}
	return n, nil
}
