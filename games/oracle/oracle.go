// Package oracle is for tests: it works out from a history line alone who should have been paid.
// It is written for plainness, and imports nothing of the games that it checks.
package oracle

import (
	"encoding/json"
	"fmt"
)

// payoutFuncs gives, for each game, what a player should net from a line that was played to its end.
var payoutFuncs = map[string]func(line []byte, stake int64) (int64, error){
	"calpoker":   calpokerNet,
	"spacepoker": spacepokerNet,
	"krunk":      krunkNet,
}

// Check says whether the net in one JSON line of history is what the rules give.
func Check(line []byte) error {
	var head struct {
		Game  string
		Stake int64 `json:",string"`
		Net   int64 `json:",string"`
	}
	if err := json.Unmarshal(line, &head); err != nil {
		return err
	}
	judge, ok := payoutFuncs[head.Game]
	if !ok {
		return fmt.Errorf("no judge knows the game %q", head.Game)
	}
	due, err := judge(line, head.Stake)
	if err != nil {
		return fmt.Errorf("%w in %s", err, line)
	}
	if head.Net != due {
		return fmt.Errorf("the net should be %d in %s", due, line)
	}
	return nil
}
