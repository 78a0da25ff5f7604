// Package puzzlestest holds good and bad spends of every puzzle, which are put both to package
// consensus and to Chia's own code, and a tiny game for the referee.
package puzzlestest

import (
	"errors"
	"fmt"

	"hotpotato/engine/chia"
	"hotpotato/engine/chia/consensus"
	"hotpotato/engine/clvm"
	"hotpotato/engine/puzzles"
)

const birthHeight = 100

var (
	// Network is where the cases are signed for.
	Network = chia.Simulator

	errRaises    = consensus.ErrRuntime
	errSignature = consensus.ErrBadSignature
	errAny       = errors.New("any refusal")
)

// A Case is one spend, and what the chain must make of it.
type Case struct {
	// Name starts with the kind of spend. Set has its puzzles.
	Name  string
	Set   *puzzles.Set
	Spend puzzles.Spend
	// ExpectedErr is the refusal. Without one, the spend Makes exactly these coins.
	ExpectedErr     error
	ExpectedOutputs []puzzles.Output

	signers []Player
	// message is what they sign, if that is not the spend's own.
	message     []byte
	age         uint32
	otherSpends []Case
}

// FullName is the version and the name.
func (c Case) FullName() string {
	if c.Set.IsV1() {
		return "v1/" + c.Name
	}
	return "v2/" + c.Name
}

// IsSigned reports whether a key signs the case's own spend.
func (c Case) IsSigned() bool { return len(c.signers) > 0 }

// Bundle signs the case. Its own spend comes first.
func (c Case) Bundle() chia.SpendBundle {
	parts := []chia.SpendBundle{c.Spend.WithSignature(chia.Signature{})}
	for _, signer := range c.signers {
		message := c.message
		if message == nil {
			message = c.Spend.Message(Network)
		}
		parts = append(parts, chia.SpendBundle{Signature: signer.SpendSecret.Sign(message)})
	}
	for _, other := range c.otherSpends {
		parts = append(parts, other.Bundle())
	}
	bundle, err := chia.Join(parts...)
	if err != nil {
		panic(err) // each signature was made just now
	}
	return bundle
}

// Chain returns the records of the coins spent, and the height at which the case is judged.
func (c Case) Chain() (records map[chia.Hash]chia.CoinRecord, txHeight uint32) {
	records = map[chia.Hash]chia.CoinRecord{}
	for _, part := range append([]Case{c}, c.otherSpends...) {
		records[part.Spend.Coin.ID()] = chia.CoinRecord{Coin: part.Spend.Coin, Confirmed: birthHeight}
	}
	return records, birthHeight + c.age
}

// Expects reports whether verdict is the right one.
func (c Case) Expects(verdict error) bool {
	return errors.Is(verdict, c.ExpectedErr) || verdict != nil && errors.Is(c.ExpectedErr, errAny)
}

// newCase starts a case, and the methods below vary one.
func newCase(name string, spend puzzles.Spend, signers ...Player) Case {
	return Case{Name: name, Spend: spend, signers: signers}
}

func (c Case) named(format string, args ...any) Case {
	c.Name += "/" + fmt.Sprintf(format, args...)
	return c
}

func (c Case) withSpend(spend puzzles.Spend) Case { c.Spend = spend; return c }
func (c Case) signedBy(signers ...Player) Case    { c.signers = signers; return c }
func (c Case) withMessage(message []byte) Case    { c.message = message; return c }
func (c Case) withAge(age uint32) Case            { c.age = age; return c }
func (c Case) bundledWith(others ...Case) Case    { c.otherSpends = others; return c }

func (c Case) expectError(refusal error) Case {
	c.ExpectedErr, c.ExpectedOutputs = refusal, nil
	return c
}

func (c Case) expectOutputs(outputs ...puzzles.Output) Case {
	c.ExpectedErr, c.ExpectedOutputs = nil, outputs
	return c
}

// withSolution replaces the spend's solution with one that its signers sign. It keeps a revealed branch.
func (c Case) withSolution(solution *clvm.Node) Case {
	if branch, _, ok := c.splitSolution(); ok {
		c.Spend.Solution = clvm.Cons(branch, solution)
	} else {
		c.Spend.Solution = solution
	}
	c.Spend.Signed = solution
	return c
}

// splitSolution separates the revealed branch from (kind . arguments), if the puzzle is a dispatcher.
func (c Case) splitSolution() (branch, call *clvm.Node, ok bool) {
	if items, _ := c.Spend.Puzzle.Items(); len(items) == 3 {
		if _, program, _ := items[1].Pair(); program == puzzles.V2.Dispatcher {
			return c.Spend.Solution.Pair()
		}
	}
	return nil, c.Spend.Solution, false
}

// call is the solution without a revealed branch.
func (c Case) call() *clvm.Node {
	_, call, _ := c.splitSolution()
	return call
}

// withSolutionItem replaces one item of the solution.
func (c Case) withSolutionItem(i int, value *clvm.Node) Case {
	items := c.solutionItems()
	items[i] = value
	return c.withSolution(clvm.List(items...))
}

func (c Case) solutionItems() []*clvm.Node {
	items, _ := c.call().Items()
	return items
}
