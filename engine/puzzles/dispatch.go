package puzzles

import (
	"crypto/sha256"
	"slices"

	"hotpotato/engine/chia"
	"hotpotato/engine/clvm"
)

// A puzzle locks a coin that can be spent in several ways.
type puzzle interface {
	hash() chia.Hash
	// reveal returns the program, and the whole solution for call, which is (kind . arguments).
	reveal(kind Kind, call *clvm.Node) (program, solution *clvm.Node)
}

// newSpend returns a spend that needs no signature.
func newSpend(coin chia.Coin, p puzzle, kind Kind, arguments ...*clvm.Node) Spend {
	spend := newSignedSpend(coin, p, kind, arguments...)
	spend.Signed = nil
	return spend
}

// newSignedSpend returns a spend whose keys sign (kind . arguments).
func newSignedSpend(coin chia.Coin, p puzzle, kind Kind, arguments ...*clvm.Node) Spend {
	call := kind.solution(arguments...)
	program, solution := p.reveal(kind, call)
	return Spend{Coin: coin, Puzzle: program, Solution: solution, Signed: call}
}

// A curried is a program with its first arguments fixed. As a puzzle, it holds all of its branches.
type curried struct {
	program   *clvm.Node
	arguments []*clvm.Node
}

func curry(program *clvm.Node, arguments ...*clvm.Node) curried { return curried{program, arguments} }

func (c curried) hash() chia.Hash {
	if len(c.arguments) == 0 {
		return c.program.Hash()
	}
	return clvm.CurriedHash(c.program, c.arguments...)
}

func (c curried) build() *clvm.Node {
	if len(c.arguments) == 0 {
		return c.program
	}
	return clvm.Curry(c.program, c.arguments...)
}

func (c curried) reveal(_ Kind, call *clvm.Node) (program, solution *clvm.Node) {
	return c.build(), call
}

// A branch is the program for one kind of spend.
type branch struct {
	kind    Kind
	program curried
}

// branch returns the branch for kind, with its parameters curried as one tuple.
func (s *Set) branch(kind Kind, parameters ...*clvm.Node) branch {
	if len(parameters) == 0 {
		return branch{kind, curry(s.Branches[kind])}
	}
	return branch{kind, curry(s.Branches[kind], tuple(parameters...))}
}

// concatHashes concatenates the tree hash of (kind . program) of each of branches.
func concatHashes(branches []branch) []byte {
	hashes := make([]byte, 0, len(branches)*sha256.Size)
	for _, b := range branches {
		hash := clvm.PairHash(clvm.AtomHash([]byte(b.kind)), b.program.hash())
		hashes = append(hashes, hash[:]...)
	}
	return hashes
}

// hashBranches returns the ROOT of dispatcher.clsp.
func hashBranches(branches []branch) *clvm.Node {
	return chia.Hash(sha256.Sum256(concatHashes(branches))).Node()
}

// A dispatched puzzle reveals only the branch that it runs.
type dispatched struct {
	dispatcher curried
	branches   []branch
}

// dispatch returns the puzzle of a coin that records data for its branches.
func (s *Set) dispatch(data *clvm.Node, branches ...branch) dispatched {
	return dispatched{curry(s.Dispatcher, clvm.Cons(hashBranches(branches), data)), branches}
}

func (d dispatched) hash() chia.Hash { return d.dispatcher.hash() }

func (d dispatched) reveal(kind Kind, call *clvm.Node) (program, solution *clvm.Node) {
	index := slices.IndexFunc(d.branches, func(b branch) bool { return b.kind == kind })
	before, after := concatHashes(d.branches[:index]), concatHashes(d.branches[index+1:])
	return d.dispatcher.build(), clvm.Cons(tuple(clvm.Atom(before), clvm.Atom(after), d.branches[index].program.build()), call)
}

// tuple returns (a b . c), which is two bytes shorter than a list. items must not be empty.
func tuple(items ...*clvm.Node) *clvm.Node {
	tree := items[len(items)-1]
	for _, item := range slices.Backward(items[:len(items)-1]) {
		tree = clvm.Cons(item, tree)
	}
	return tree
}
