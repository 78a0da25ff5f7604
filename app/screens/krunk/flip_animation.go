package krunk

import (
	"time"

	"hotpotato/app/widgets"
	"hotpotato/games/krunk"
)

const (
	tileDelay    = 200 * time.Millisecond
	tileDuration = 800 * time.Millisecond
	rowDuration  = (krunk.WordSize-1)*tileDelay + tileDuration
)

// flipAnimation turns the player's scored rows over one after another. A missed answer is the row after
// the last.
type flipAnimation struct {
	revealedRowCount, scoredRowCount int
	progress                         float32 // of the row after the revealed ones
	motion                           widgets.Animation

	changed, done func()
}

func countRevealableRows(b krunk.Board) (rows int) {
	for _, row := range b.Rows {
		if row.Clue != nil {
			rows++
		}
	}
	if b.Missed() {
		rows++
	}
	return rows
}

func (f *flipAnimation) isRunning() bool { return f.revealedRowCount < f.scoredRowCount }

func (f *flipAnimation) remainingDuration() time.Duration {
	return time.Duration((float32(f.scoredRowCount-f.revealedRowCount) - f.progress) * float32(rowDuration))
}

// revealRows shows this many rows face up, at once unless animated.
func (f *flipAnimation) revealRows(scored int, animated bool) {
	busy := f.isRunning()
	f.scoredRowCount = scored
	switch {
	case !animated || !f.isRunning():
		f.skip()
	case !busy:
		f.flipNextRow()
	}
	f.changed()
}

// skip reports whether an animation was running.
func (f *flipAnimation) skip() bool {
	f.revealedRowCount = f.scoredRowCount
	return f.motion.Finish()
}

func (f *flipAnimation) flipNextRow() {
	f.motion.Play(rowDuration, func(progress float32) {
		if f.progress = progress; progress < 1 {
			f.changed()
			return
		}
		if f.revealedRowCount, f.progress = min(f.revealedRowCount+1, f.scoredRowCount), 0; f.isRunning() {
			f.flipNextRow()
			return
		}
		f.changed()
		if f.done != nil {
			f.done()
			f.done = nil
		}
	})
}

// tileProgress runs from 0, with a tile's mark face down, to 1.
func (f *flipAnimation) tileProgress(row, column int) float32 {
	elapsed := (float32(f.revealedRowCount-row) + f.progress) * float32(rowDuration)
	return min(max((elapsed-float32(column)*float32(tileDelay))/float32(tileDuration), 0), 1)
}
