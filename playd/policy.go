package main

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"hotpotato/engine"
	"hotpotato/engine/chia"
	"hotpotato/games/catalog"
	"hotpotato/internal/cli"
	"hotpotato/internal/hubwire"
	"hotpotato/session/bot"
)

// policyFlags limit the sessions and hands that a bot accepts.
type policyFlags struct {
	Games      gameList   `group:"Limits" placeholder:"G,..." help:"The games that a waiting bot plays (default: ${games})."`
	MinStake   amount     `group:"Limits" placeholder:"N" help:"The least stake that a waiting bot plays for."`
	MaxStake   *amount    `group:"Limits" placeholder:"N" help:"The greatest stake that a waiting bot plays for."`
	MaxBuyIn   amount     `group:"Limits" placeholder:"N" help:"The most that a waiting bot brings to one session, and it never brings more than its opponent. With real money it accepts none without this."`
	MaxTimeout blockCount `group:"Limits" placeholder:"BLOCKS" help:"The longest unroll or move timeout to accept (default: the network's usual one)."`
}

func (f policyFlags) buildPolicy() (bot.Policy, error) {
	policy := bot.Policy{
		Games: f.Games.names, MinStake: chia.Mojos(f.MinStake), MaxBuyIn: chia.Mojos(f.MaxBuyIn), MaxTimeout: uint32(f.MaxTimeout),
	}
	switch {
	case f.MaxBuyIn != 0 && f.MinStake > f.MaxBuyIn:
		return policy, fmt.Errorf("--min-stake %d exceeds --max-buy-in %d", f.MinStake, f.MaxBuyIn)
	case f.MaxStake == nil:
	case *f.MaxStake == 0:
		return policy, errors.New("--max-stake must be at least 1 mojo: omit it for no limit")
	case f.MinStake > *f.MaxStake:
		return policy, fmt.Errorf("--min-stake %d exceeds --max-stake %d", f.MinStake, *f.MaxStake)
	default:
		policy.MaxStake = chia.Mojos(*f.MaxStake)
	}
	return policy, nil
}

func (f policyFlags) limitsHands() bool {
	return len(f.Games.names) > 0 || f.MinStake != 0 || f.MaxStake != nil
}

// A gameList is a flag's games, by name or title, separated by commas. Names may also be separated
// by spaces, and the flag may be repeated.
type gameList struct{ names []string }

func (l *gameList) UnmarshalText(text []byte) error {
	previousCount := len(l.names)
	for item := range strings.SplitSeq(string(text), ",") {
		words := strings.Fields(item)
		if title := strings.Join(words, " "); isGame(title) {
			words = []string{title}
		}
		for _, word := range words {
			game, err := catalog.Standard().Find(word)
			if err != nil {
				return err
			}
			l.names = append(l.names, game.Info().Name)
		}
	}
	if len(l.names) == previousCount {
		return fmt.Errorf("expected at least one of %s", joinGameNames())
	}
	return nil
}

func isGame(name string) bool {
	_, err := catalog.Standard().Find(name)
	return err == nil
}

// A blockCount is a flag's timeout: a decimal number, optionally followed by "blocks".
type blockCount uint32

func (b *blockCount) UnmarshalText(text []byte) error {
	_, maxBlocks := engine.GameTimeouts(chia.Mainnet)
	digits, syntaxErr := cli.NormalizeInteger(strings.TrimSuffix(strings.ToLower(strings.TrimSpace(string(text))), "blocks"))
	blocks, rangeErr := strconv.ParseUint(digits, 10, 32)
	if syntaxErr != nil || rangeErr != nil || blocks < hubwire.MinTimeout || blocks > uint64(maxBlocks) {
		return fmt.Errorf("expected a number of blocks from %d to %d, not %.40q", hubwire.MinTimeout, maxBlocks, text)
	}
	*b = blockCount(blocks)
	return nil
}
