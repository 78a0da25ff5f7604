package consensus

import (
	"cmp"
	"fmt"
	"math"

	"hotpotato/engine/chia"
)

// Never is the end of a Window that has none.
const Never = math.MaxUint64

// Window is the heights or times t at which a spend is allowed: From ≤ t < Before.
type Window struct{ From, Before uint64 }

// Locks say when a spend may confirm.
type Locks struct{ Height, Seconds Window }

var noLocks = Locks{Height: Window{Before: Never}, Seconds: Window{Before: Never}}

// lockKind is one of the four windows that conditions can narrow.
type lockKind struct {
	relative, height        bool
	early, late, impossible Error
}

func (k lockKind) limit() uint64 {
	if k.height {
		return math.MaxUint32
	}
	return math.MaxUint64
}

var (
	secondsRelative = lockKind{true, false, ErrSecondsRelative, ErrBeforeSecondsRelative, ErrImpossibleSecondsRelative}
	secondsAbsolute = lockKind{false, false, ErrSecondsAbsolute, ErrBeforeSecondsAbsolute, ErrImpossibleSecondsAbsolute}
	heightRelative  = lockKind{true, true, ErrHeightRelative, ErrBeforeHeightRelative, ErrImpossibleHeightRelative}
	heightAbsolute  = lockKind{false, true, ErrHeightAbsolute, ErrBeforeHeightAbsolute, ErrImpossibleHeightAbsolute}

	// In the order of the opcodes: four open these windows, and the next four close them.
	lockKinds = [...]lockKind{secondsRelative, secondsAbsolute, heightRelative, heightAbsolute}
)

func (v *validation) addLock(spend *Spend, op chia.Opcode, args *arguments) {
	kind := lockKinds[int(op-chia.OpAssertSecondsRelative)%len(lockKinds)]
	locks := &v.Absolute
	if kind.relative {
		locks, spend.needsBirth = &spend.Relative, true
	}
	window := &locks.Seconds
	if kind.height {
		window = &locks.Height
	}
	// A bound outside the range is either always met or never.
	if op < chia.OpAssertBeforeSecondsRelative {
		from, side := args.number(kind.limit(), kind.early)
		args.require(side != tooLarge, kind.early)
		window.From = max(window.From, from)
	} else if before, side := args.number(kind.limit(), kind.late); side != tooLarge {
		args.require(side != negative, kind.late)
		window.Before = min(window.Before, before)
	}
}

func (v *validation) checkLocksCanOpen() error {
	err := cmp.Or(heightAbsolute.canOpen(v.Absolute.Height), secondsAbsolute.canOpen(v.Absolute.Seconds))
	for _, spend := range v.Spends {
		err = cmp.Or(err, heightRelative.canOpen(spend.Relative.Height), secondsRelative.canOpen(spend.Relative.Seconds))
	}
	return err
}

func (k lockKind) canOpen(w Window) error {
	// Chia leaves a lone "before 0" from a coin's birth to fail when it is checked against the chain.
	if w.From < w.Before || w.Before == Never || k.relative && w.From == 0 {
		return nil
	}
	return fmt.Errorf("%w: from %d but before %d", k.impossible, w.From, w.Before)
}

// check places now in w, which counts from origin. Sums wrap around, as they do in Chia.
func (k lockKind) check(w Window, origin, now uint64) error {
	from, before := (origin+w.From)&k.limit(), (origin+w.Before)&k.limit()
	switch {
	case w.From > 0 && now < from:
		return fmt.Errorf("%w: opens at %d, now %d", k.early, from, now)
	case w.Before != Never && now >= before:
		return fmt.Errorf("%w: closed at %d, now %d", k.late, before, now)
	}
	return nil
}

// CheckLocks says whether the bundle may follow the transaction block with this height and
// timestamp. records must hold every coin that it spends, other than ephemeral ones.
func (e *Effects) CheckLocks(records map[chia.Hash]chia.CoinRecord, txHeight uint32, timestamp uint64) error {
	err := cmp.Or(
		heightAbsolute.check(e.Absolute.Height, 0, uint64(txHeight)),
		secondsAbsolute.check(e.Absolute.Seconds, 0, timestamp),
	)
	for _, spend := range e.Spends {
		record, known := records[spend.ID]
		switch {
		case spend.Ephemeral:
		case !known:
			return fmt.Errorf("%w: coin %s", ErrUnknownCoin, spend.ID)
		default:
			err = cmp.Or(err, spend.checkLocks(record, txHeight, timestamp))
		}
	}
	return err
}

func (s *Spend) checkLocks(record chia.CoinRecord, txHeight uint32, timestamp uint64) error {
	switch {
	case s.birthHeight != nil && *s.birthHeight != uint64(record.Confirmed):
		return ErrMyBirthHeight
	case s.birthSeconds != nil && *s.birthSeconds != record.Timestamp:
		return ErrMyBirthSeconds
	}
	return cmp.Or(
		heightRelative.check(s.Relative.Height, uint64(record.Confirmed), uint64(txHeight)),
		secondsRelative.check(s.Relative.Seconds, record.Timestamp, timestamp),
	)
}
