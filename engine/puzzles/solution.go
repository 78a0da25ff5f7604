package puzzles

import (
	"errors"
	"fmt"

	"hotpotato/engine/chia"
	"hotpotato/engine/clvm"
)

// A Kind names a way to spend a coin. It precedes the solution's arguments, and is the tag of
// whatever is signed.
type Kind string

// The ways to spend the channel coin, the unroll coin, the latch and a game coin.
const (
	KindClose   Kind = "close"
	KindUnroll  Kind = "unroll"
	KindFinish  Kind = "finish"
	KindPreempt Kind = "preempt"
	KindAgree   Kind = "agree"
	KindRelease Kind = "release"
	KindBreak   Kind = "break"
	KindMove    Kind = "move"
	KindAccept  Kind = "accept"
	KindTimeout Kind = "timeout"
	KindSlash   Kind = "slash"
)

func (k Kind) solution(arguments ...*clvm.Node) *clvm.Node {
	return clvm.Cons(clvm.Text(string(k)), clvm.List(arguments...))
}

// A Solution is what a spend of a channel, unroll, latch or game coin declared.
type Solution struct {
	Kind Kind
	// Publisher is set by an unroll: 0 for the initiator, 1 for the receiver.
	Publisher int
	// State is set by an unroll and by a preempt.
	State State
	// Claim is set by a move.
	Claim Claim
}

var errMalformedSolution = errors.New("unexpected shape")

// ReadSolution decodes a solution of any version from the chain.
func ReadSolution(program chia.Program) (Solution, error) {
	tree, err := clvm.Parse(program)
	if err != nil {
		return Solution{}, fmt.Errorf("reading a solution: %w", err)
	}
	var failed error
	r := reader{rest: skipBranch(tree), err: &failed}
	solution := Solution{Kind: Kind(r.atom())}
	switch solution.Kind {
	case KindUnroll:
		solution.Publisher = int(r.number(1))
		solution.State = r.state()
	case KindPreempt:
		solution.State = r.state()
	case KindMove:
		solution.Claim = Claim{Move: r.atom(), Share: r.mojos(), Limit: int(r.number(MaxLimit)), After: r.atom()}
	case KindClose, KindFinish, KindAgree, KindRelease, KindBreak, KindAccept, KindTimeout, KindSlash:
	default:
		failed = errMalformedSolution
	}
	if failed != nil {
		return Solution{}, fmt.Errorf("reading a solution: %w", failed)
	}
	return solution, nil
}

// skipBranch removes the revealed branch with which a dispatcher's solution starts. A solution of V1
// starts with an atom.
func skipBranch(solution *clvm.Node) *clvm.Node {
	if first, rest, ok := solution.Pair(); ok {
		if _, _, isBranch := first.Pair(); isBranch {
			return rest
		}
	}
	return solution
}

// A reader takes the items of a list in turn. After a failure it gives zero values.
type reader struct {
	rest *clvm.Node
	err  *error
}

func (r *reader) check(ok bool) {
	if !ok {
		*r.err = errMalformedSolution
	}
}

func (r *reader) next() *clvm.Node {
	first, rest, ok := r.rest.Pair()
	r.check(ok)
	if !ok {
		return clvm.Nil
	}
	r.rest = rest
	return first
}

func (r *reader) list() reader { return reader{rest: r.next(), err: r.err} }

func (r *reader) atom() []byte {
	atom, ok := r.next().Atom()
	r.check(ok)
	return atom
}

func (r *reader) hash() (hash chia.Hash) {
	atom := r.atom()
	r.check(len(atom) == len(hash))
	copy(hash[:], atom)
	return hash
}

func (r *reader) number(most uint64) uint64 {
	number, ok := r.next().Uint64()
	r.check(ok && number <= most)
	return number
}

func (r *reader) mojos() chia.Mojos { return chia.Mojos(r.number(^uint64(0))) }

func (r *reader) state() State {
	state := State{Sequence: r.number(^uint64(0))}
	for outputs := r.list(); *r.err == nil && !outputs.rest.IsNil(); {
		condition := outputs.list()
		r.check(condition.number(^uint64(0)) == uint64(chia.OpCreateCoin))
		state.Outputs = append(state.Outputs, Output{PuzzleHash: condition.hash(), Amount: condition.mojos()})
	}
	return state
}
