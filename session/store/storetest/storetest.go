// Package storetest makes large profiles for benchmarks.
package storetest

import (
	"errors"
	"strconv"
	"time"

	"hotpotato/engine"
	"hotpotato/games"
	"hotpotato/session"
	"hotpotato/session/store"
)

// CreateProfile creates a profile in dir whose history has gameCount games, in sessions of 500. The games cycle
// through samplePlays.
func CreateProfile(dir string, gameCount int, samplePlays []games.PlayerGame) error {
	player, err := session.Open(session.Options{Dir: dir})
	if err == nil {
		err = player.Close()
	}
	if err != nil {
		return err
	}
	profile, err := store.Open(dir)
	if err != nil {
		return err
	}
	const gamesPerSession = 500
	for offset := 0; offset < gameCount && err == nil; offset += gamesPerSession {
		id := strconv.Itoa(offset / gamesPerSession)
		batch := store.Batch{Sessions: []store.Session{{
			ID: id, Started: time.Now(), Peer: store.Peer{ID: id, Alias: "Player" + id}, Network: "simulator", PlayMoney: true,
			Receipt: store.Receipt{End: engine.ResolvedClean, Hands: gamesPerSession},
		}}}
		for i := range min(gamesPerSession, gameCount-offset) {
			play := samplePlays[(offset+i)%len(samplePlays)]
			batch.Games = append(batch.Games, store.Game{
				Session: id, ID: uint64(i), Number: i + 1, Time: time.Now(), Hand: play.Hand, Result: *play.Result,
				Summary: "California Poker 2d 4c 6s 7d 7c Ts Jc Ac 2c 5c 7s 7h 8h Js As Ad",
			})
		}
		err = profile.Commit(batch)
	}
	return errors.Join(err, profile.Close())
}
