package engine

import (
	"fmt"
	"strconv"

	"github.com/fxamacker/cbor/v2"
)

// Maps are written in order, so that a record that has not changed has the same bytes.
var recordEncoder, _ = cbor.EncOptions{Sort: cbor.SortBytewiseLexical}.EncMode()

// The text of any error can be written as a cause, so any text must be read.
var recordDecoder, _ = cbor.DecOptions{UTF8: cbor.UTF8DecodeInvalid}.DecMode()

// storedState is all of a channel that is stored.
type storedState struct {
	setup    setupRecord
	opening  openingState
	offChain offChainState
	closing  closeState
}

// offChainRecord is offChainState with the order of its games, which is the order of a state's outputs.
type offChainRecord struct {
	State *offChainState `cbor:"1,keyasint"`
	Games []uint64       `cbor:"2,keyasint,omitempty"`
}

func formatGameRecordName(id uint64) string { return "game/" + strconv.FormatUint(id, 10) }

func (s *storedState) mapRecordTargets(play *offChainRecord) map[string]any {
	return map[string]any{"setup": &s.setup, "opening": &s.opening, "exit": &s.closing, "play": play}
}

// encodeRecords takes each record that is in cached from there.
func (s *storedState) encodeRecords(cached map[string][]byte) map[string][]byte {
	play := offChainRecord{State: &s.offChain}
	parts := s.mapRecordTargets(&play)
	for i, g := range s.offChain.games {
		play.Games = append(play.Games, g.ID)
		parts[formatGameRecordName(g.ID)] = &s.offChain.games[i]
	}
	records := make(map[string][]byte, len(parts))
	for name, part := range parts {
		if records[name] = cached[name]; records[name] != nil {
			continue
		}
		data, err := recordEncoder.Marshal(part)
		if err != nil {
			panic(err) // every stored type can be encoded
		}
		records[name] = data
	}
	return records
}

// decodeRecords sets only the stored fields of each game.
func decodeRecords(records map[string][]byte) (s storedState, err error) {
	play := offChainRecord{State: &s.offChain}
	for name, part := range s.mapRecordTargets(&play) {
		if err := recordDecoder.Unmarshal(records[name], part); err != nil {
			return s, fmt.Errorf("reading the channel's %s record: %w", name, err)
		}
	}
	for _, id := range play.Games {
		var g gameRecord
		if err := recordDecoder.Unmarshal(records[formatGameRecordName(id)], &g); err != nil {
			return s, fmt.Errorf("reading game %d: %w", id, err)
		}
		s.offChain.games = append(s.offChain.games, g)
	}
	return s, nil
}
