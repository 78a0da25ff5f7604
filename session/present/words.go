// Package present turns the state of a player into the objects of package api, and holds the
// sentences in them. Its functions are pure.
package present

import (
	"cmp"
	"fmt"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"hotpotato/engine/chia"
	"hotpotato/games"
)

const (
	// mainnetBlockTime is Chia's average: 4,608 blocks a day.
	mainnetBlockTime = 24 * time.Hour / 4608
	// defaultBlockTime is assumed of a practice chain that has not been read yet.
	defaultBlockTime = 10 * time.Second
)

// A Presenter has what every description depends on.
type Presenter struct {
	Catalog games.Catalog
	// Unit is the one in which amounts are written.
	Unit chia.Unit
	Now  time.Time
	// BalanceProblem is why the wallet's balance may be too low, or empty.
	BalanceProblem string
}

// ChooseBlockTime returns the average time between blocks. It takes a source's word for it, claimed,
// only where the money is not real.
func ChooseBlockTime(network chia.Network, claimed time.Duration) time.Duration {
	if network.IsRealMoney() {
		return mainnetBlockTime
	}
	return cmp.Or(claimed, defaultBlockTime)
}

// FormatAmount writes amount with its unit.
func (p Presenter) FormatAmount(amount chia.Mojos) string {
	return amount.FormatIn(p.Unit) + " " + p.Unit.String()
}

// formatSentence gives an error's text a capital and a full stop.
func formatSentence(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	if size == 0 {
		return ""
	}
	return string(unicode.ToUpper(first)) + strings.TrimSuffix(text[size:], ".") + "."
}

func formatCount(count int, noun string) string {
	if count == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", count, noun)
}

// formatBlocks writes a number of blocks, and about how long they take.
func formatBlocks(blockCount uint32, blockTime time.Duration) string {
	duration := time.Duration(blockCount) * blockTime
	about := formatCount(int(duration.Round(time.Hour).Hours()), "hour")
	switch {
	case duration < time.Minute:
		about = formatCount(int(duration.Seconds()), "second")
	case duration < 2*time.Hour:
		about = formatCount(int(duration.Round(time.Minute).Minutes()), "minute")
	}
	return formatCount(int(blockCount), "block") + " (about " + about + ")"
}
