package clvm

import (
	"errors"
	"fmt"
	"math"
	"math/big"
)

// Limits on one run, beside its cost. They are tighter than Chia's, and far above any real puzzle.
const (
	MaxDepth  = 100_000   // nested calls; tail calls do not count
	MaxMemory = 256 << 20 // bytes allocated
)

// The operators that steer evaluation. They make up most of any compiled program, so the evaluator
// runs them itself; the rest are in a table.
const (
	opQuote = 1 + iota
	opApply
	opIf
	opCons
	opFirst
	opRest
)

const (
	costQuote       = 20
	costApply       = 90
	costIf          = 33
	costCons        = 50
	costFirstOrRest = 30
	costCall        = 1
	costPath        = 44
	costPathStep    = 4
	costNewByte     = 10
)

// ErrCostExceeded means that a program did not finish within the cost allowed.
var ErrCostExceeded = errors.New("clvm: the program costs too much")

var (
	errTooDeep           = fmt.Errorf("clvm: calls nest deeper than %d", MaxDepth)
	errOutOfMemory       = fmt.Errorf("clvm: the program needs more than %d bytes", MaxMemory)
	errPathIntoAtom      = errors.New("clvm: a path leads into an atom")
	errImproperCall      = errors.New("clvm: a call's arguments are not a list of the right length")
	errFirstOrRestOfAtom = errors.New("clvm: f and r cannot take an atom")
)

// Run evaluates program in env as Chia's mempool would, and fails if that costs more than maxCost.
// The result may share branches, so that of an untrusted program can be too large to walk whole.
func Run(program, env *Node, maxCost uint64) (result *Node, cost uint64, err error) {
	slab := scratchPool.Get().(*scratch)
	m := machine{nodes: slab[:], maxCost: int64(min(maxCost, math.MaxInt64)), stack: make([]*Node, 0, 32)}
	result = slab.release(&m.arena, m.eval(program, env, 0))
	if m.mustStop() {
		return nil, 0, m.stopReason()
	}
	return result, uint64(m.cost), nil
}

// machine is one run. Once it must stop, every call gives Nil at once, so evaluation unwinds
// without an error to test at each step.
type machine struct {
	arena
	cost, maxCost int64
	err           error
	stack         []*Node // the arguments of calls in progress
	x, y, z       big.Int // scratch for arithmetic
}

func (m *machine) mustStop() bool {
	return m.err != nil || m.cost > m.maxCost || m.allocated > MaxMemory
}

func (m *machine) stopReason() error {
	switch {
	case m.err != nil:
		return m.err
	case m.cost > m.maxCost:
		return ErrCostExceeded
	}
	return errOutOfMemory
}

func (m *machine) fail(err error) *Node {
	if !m.mustStop() {
		m.err = err
	}
	return Nil
}

func (m *machine) eval(program, env *Node, depth int) *Node {
	if depth++; depth > MaxDepth {
		return m.fail(errTooDeep)
	}
	for program.isPair() {
		opcode, operands := byte(0), program.rest
		if len(program.first.atom) == 1 {
			opcode = program.first.atom[0]
		}
		if opcode == opQuote {
			m.cost += costQuote
			return operands
		}
		if m.mustStop() {
			return Nil
		}
		switch {
		case opcode == opApply && hasLength(operands, 2):
			program, env = m.eval(operands.first, env, depth), m.eval(operands.rest.first, env, depth)
			m.cost += costCall + costApply
		case opcode == opIf && hasLength(operands, 3):
			return m.evalIf(operands, env, depth)
		case opcode == opCons && hasLength(operands, 2):
			m.cost += costCall + costCons
			return m.cons(m.eval(operands.first, env, depth), m.eval(operands.rest.first, env, depth))
		case (opcode == opFirst || opcode == opRest) && hasLength(operands, 1):
			return m.evalFirstOrRest(opcode, m.eval(operands.first, env, depth))
		case opApply <= opcode && opcode <= opRest:
			return m.fail(errImproperCall)
		case program.first.isPair():
			program = m.quoteOperands(program.first, operands)
		default:
			return m.evalCall(program.first, operands, env, depth)
		}
	}
	value, cost := resolvePath(program.atom, env)
	m.cost += cost
	if value == nil {
		return m.fail(errPathIntoAtom)
	}
	return value
}

func hasLength(list *Node, length int) bool {
	for ; length > 0 && list.isPair(); length-- {
		list = list.rest
	}
	return length == 0 && list.IsNil()
}

// evalIf evaluates both branches, as CLVM does. Compilers quote them and apply the one chosen.
func (m *machine) evalIf(operands, env *Node, depth int) *Node {
	m.cost += costCall + costIf
	condition := m.eval(operands.first, env, depth)
	then := m.eval(operands.rest.first, env, depth)
	otherwise := m.eval(operands.rest.rest.first, env, depth)
	if condition.IsNil() {
		return otherwise
	}
	return then
}

func (m *machine) evalFirstOrRest(opcode byte, pair *Node) *Node {
	m.cost += costCall + costFirstOrRest
	switch {
	case !pair.isPair():
		return m.fail(errFirstOrRestOfAtom)
	case opcode == opFirst:
		return pair.first
	}
	return pair.rest
}

// quoteOperands turns ((opcode) a b), which passes a and b as they stand, into an ordinary call.
func (m *machine) quoteOperands(head, operands *Node) *Node {
	opcode := head.first
	if opcode.isPair() || head.rest.isPair() || string(opcode.atom) == "\x01" {
		return m.fail(fmt.Errorf("clvm: operator %s is not supported", head))
	}
	// The form has a flat price, so the ordinary call's is credited against it.
	m.cost += costApply - costCall
	call := m.cons(opcode, Nil)
	for last := call; operands.isPair(); operands, last = operands.rest, last.rest {
		last.rest = m.cons(m.cons(byteAtoms[opQuote], operands.first), Nil)
		m.cost -= costQuote
	}
	return call
}

func (m *machine) evalCall(opcode, operands, env *Node, depth int) *Node {
	base := len(m.stack)
	for ; operands.isPair(); operands = operands.rest {
		value := m.eval(operands.first, env, depth)
		if m.mustStop() {
			return Nil
		}
		m.stack = append(m.stack, value)
	}
	if !operands.IsNil() {
		return m.fail(errImproperCall)
	}
	result, err := m.call(opcode, m.stack[base:])
	if err != nil {
		return m.fail(err)
	}
	m.stack = m.stack[:base]
	return result
}

// call checks and charges for the arguments before the operator does any work with them.
func (m *machine) call(opcode *Node, args []*Node) (*Node, error) {
	op := findOperator(opcode.atom)
	if op == nil {
		return nil, fmt.Errorf("clvm: operator %s is not supported", opcode)
	}
	if len(args) < op.minArgs || len(args) > op.maxArgs {
		return nil, fmt.Errorf("clvm: %s cannot take %d arguments", op.name, len(args))
	}
	m.cost += costCall + op.cost
	for _, arg := range args {
		if arg.isPair() && !op.takesPairs {
			return nil, fmt.Errorf("clvm: %s cannot take a pair", op.name)
		}
		m.cost += op.argCost + op.byteCost*int64(len(arg.atom))
	}
	if m.mustStop() {
		return nil, m.stopReason()
	}
	return op.run(m, args)
}
