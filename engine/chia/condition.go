package chia

import (
	"crypto/sha256"
	"slices"

	"hotpotato/engine/clvm"
)

// Opcode names a condition: something that a puzzle asks of the chain.
type Opcode byte

// Chia's conditions.
const (
	OpRemark                      Opcode = 1
	OpAggSigParent                Opcode = 43
	OpAggSigPuzzle                Opcode = 44
	OpAggSigAmount                Opcode = 45
	OpAggSigPuzzleAmount          Opcode = 46
	OpAggSigParentAmount          Opcode = 47
	OpAggSigParentPuzzle          Opcode = 48
	OpAggSigUnsafe                Opcode = 49
	OpAggSigMe                    Opcode = 50
	OpCreateCoin                  Opcode = 51
	OpReserveFee                  Opcode = 52
	OpCreateCoinAnnouncement      Opcode = 60
	OpAssertCoinAnnouncement      Opcode = 61
	OpCreatePuzzleAnnouncement    Opcode = 62
	OpAssertPuzzleAnnouncement    Opcode = 63
	OpAssertConcurrentSpend       Opcode = 64
	OpAssertConcurrentPuzzle      Opcode = 65
	OpSendMessage                 Opcode = 66
	OpReceiveMessage              Opcode = 67
	OpAssertMyCoinID              Opcode = 70
	OpAssertMyParentID            Opcode = 71
	OpAssertMyPuzzleHash          Opcode = 72
	OpAssertMyAmount              Opcode = 73
	OpAssertMyBirthSeconds        Opcode = 74
	OpAssertMyBirthHeight         Opcode = 75
	OpAssertEphemeral             Opcode = 76
	OpAssertSecondsRelative       Opcode = 80
	OpAssertSecondsAbsolute       Opcode = 81
	OpAssertHeightRelative        Opcode = 82
	OpAssertHeightAbsolute        Opcode = 83
	OpAssertBeforeSecondsRelative Opcode = 84
	OpAssertBeforeSecondsAbsolute Opcode = 85
	OpAssertBeforeHeightRelative  Opcode = 86
	OpAssertBeforeHeightAbsolute  Opcode = 87
)

// IsAggSig reports whether op asks for a signature.
func (op Opcode) IsAggSig() bool { return OpAggSigParent <= op && op <= OpAggSigMe }

// Condition returns the condition (op args...).
func Condition(op Opcode, args ...*clvm.Node) *clvm.Node {
	return clvm.Cons(clvm.Atom([]byte{byte(op)}), clvm.List(args...))
}

// SplitCondition returns a condition's opcode and its arguments, which it does not check.
func SplitCondition(condition *clvm.Node) (op Opcode, args *clvm.Node, ok bool) {
	if first, rest, isPair := condition.Pair(); isPair {
		if atom, _ := first.Atom(); len(atom) == 1 {
			return Opcode(atom[0]), rest, true
		}
	}
	return 0, nil, false
}

// CreateCoin makes a child of the coin being spent.
func CreateCoin(puzzleHash Hash, amount Mojos) *clvm.Node {
	return Condition(OpCreateCoin, puzzleHash.Node(), clvm.Uint(uint64(amount)))
}

// ParseCreateCoin returns the arguments of condition, if it is a well-formed CREATE_COIN.
func ParseCreateCoin(condition *clvm.Node) (puzzleHash Hash, amount Mojos, ok bool) {
	op, args, _ := SplitCondition(condition)
	if op != OpCreateCoin {
		return Hash{}, 0, false
	}
	items, _ := args.Items()
	if len(items) < 2 {
		return Hash{}, 0, false
	}
	hash, _ := items[0].Atom()
	number, isNumber := items[1].Uint64()
	if !isNumber || len(hash) != len(Hash{}) {
		return Hash{}, 0, false
	}
	return Hash(hash), Mojos(number), true
}

// ReserveFee requires the bundle to leave at least fee unspent.
func ReserveFee(fee Mojos) *clvm.Node { return Condition(OpReserveFee, clvm.Uint(uint64(fee))) }

// AnnouncementID names message as announced by origin, a coin's id or a puzzle hash.
func AnnouncementID(origin Hash, message []byte) Hash {
	return sha256.Sum256(slices.Concat(origin[:], message))
}

// AssertCoinAnnouncement requires that coin to announce message in the same block.
func AssertCoinAnnouncement(coinID Hash, message []byte) *clvm.Node {
	return Condition(OpAssertCoinAnnouncement, AnnouncementID(coinID, message).Node())
}

// AssertConcurrentSpend requires that coin to be spent in the same block.
func AssertConcurrentSpend(coinID Hash) *clvm.Node {
	return Condition(OpAssertConcurrentSpend, coinID.Node())
}

// AssertBeforeHeight makes a spend expire once a transaction block reaches height.
func AssertBeforeHeight(height uint32) *clvm.Node {
	return Condition(OpAssertBeforeHeightAbsolute, clvm.Uint(uint64(height)))
}
