package oracle

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strings"
)

func calpokerNet(line []byte, stake int64) (int64, error) {
	var held struct{ Mine, Theirs []string }
	if err := json.Unmarshal(line, &held); err != nil {
		return 0, err
	}
	all := slices.Sorted(slices.Values(slices.Concat(held.Mine, held.Theirs)))
	if len(held.Mine) != 8 || len(held.Theirs) != 8 || len(slices.Compact(all)) != 16 {
		return 0, errors.New("there are not eight different cards each")
	}
	return stake * int64(ComparePoker(held.Mine, held.Theirs)), nil
}

// ComparePoker returns 1, 0 or -1 as the best five of a beat, tie or lose to the best five of b.
// Cards are named like As, Td and 7c.
func ComparePoker(a, b []string) int {
	return slices.Compare(bestOf(nil, a, valueOf), bestOf(nil, b, valueOf))
}

func bestOf(chosen, rest []string, valueOf func([]string) []int) (best []int) {
	if len(chosen) == 5 {
		return valueOf(chosen)
	}
	for i, card := range rest {
		if value := bestOf(append(chosen, card), rest[i+1:], valueOf); slices.Compare(value, best) > 0 {
			best = value
		}
	}
	return best
}

// valueOf returns five cards' category and then their ranks, in the order that they are compared.
func valueOf(five []string) []int {
	var copies [15]int
	ranks := make([]int, 0, 5)
	flush := true
	for _, card := range five {
		rank := 2 + strings.IndexByte("23456789TJQKA", card[0])
		ranks = append(ranks, rank)
		copies[rank]++
		flush = flush && card[1] == five[0][1]
	}
	slices.SortFunc(ranks, func(a, b int) int { return cmp.Or(copies[b]-copies[a], b-a) })
	if slices.Equal(ranks, []int{14, 5, 4, 3, 2}) {
		ranks = []int{5, 4, 3, 2, 1}
		copies[1] = 1
	}
	most := copies[ranks[0]]
	secondGroup := copies[ranks[most]]
	straight := most == 1 && ranks[0]-ranks[4] == 4
	bestFirst := []bool{
		straight && flush,
		most == 4,
		most == 3 && secondGroup == 2,
		flush,
		straight,
		most == 3,
		most == 2 && secondGroup == 2,
		most == 2,
		true,
	}
	return append([]int{-slices.Index(bestFirst, true)}, ranks...)
}
