package puzzlestest

import (
	"math"
	"strings"

	"hotpotato/engine/chia/consensus"
	"hotpotato/engine/clvm"
	"hotpotato/engine/puzzles"
)

var (
	firstClaim = Claim("abc", 200, 5)
	lastClaim  = Claim("abcdefgh", 200, 0)
	proof      = clvm.Text("proof")
)

func moverOf(game puzzles.Referee) Player {
	if game.Mover == Alice.Player {
		return Alice
	}
	return Bob
}

func moveIn(game puzzles.Referee, claim puzzles.Claim) Case {
	return newCase("move", game.Move(coinOf(game.Output()), claim), moverOf(game)).expectOutputs(game.Next(claim).Output())
}

func (v version) move() Case { return moveIn(v.game, firstClaim) }

// newMaxLimitGame is a new game whose first move may be as long as any can.
func (v version) newMaxLimitGame() puzzles.Referee {
	game := v.game
	game.Last = Claim("", 0, puzzles.MaxLimit)
	return game
}

func (v version) moveRules() []Case {
	const moveAt, shareAt, limitAt, afterAt = 1, 2, 3, 4
	refused := func(name string, at int, value *clvm.Node) Case {
		return v.move().named("%s", name).withSolutionItem(at, value).expectError(errRaises)
	}
	atom := func(b ...byte) *clvm.Node { return clvm.Atom(b) }
	longest, second := strings.Repeat("x", puzzles.MaxLimit), v.game.Next(firstClaim)
	atOnce := moveIn(second, Claim("d", 0, 4))
	atOnce.Spend.Coin = second.Output().ChildOf(v.move().Spend.Coin)
	return []Case{
		moveIn(second, Claim("d", 0, 4)).named("in answer"),
		moveIn(v.game, lastClaim).named("as long as the limit"),
		moveIn(v.newMaxLimitGame(), Claim(longest, 0, 0)).named("as long as any can be"),
		moveIn(v.game, Claim("", 13, 1)).named("illegal, but taken on trust"),
		moveIn(v.game, Claim("a", 0, 7)).named("with no share"),
		moveIn(v.game, Claim("a", v.game.Amount, 7)).named("with all for a share"),
		moveIn(v.game, Claim("a", 0, puzzles.MaxLimit)).named("with the largest limit"),

		v.move().named("in the last block").withAge(v.game.Timeout - 1),
		v.move().named("a block late").withAge(v.game.Timeout).expectError(consensus.ErrBeforeHeightRelative),
		atOnce.named("in the block of the move before").bundledWith(v.move()).expectError(consensus.ErrEphemeralLock),
		moveIn(v.game.Next(lastClaim), Claim("", 0, 0)).named("after the end").expectError(errRaises),
		moveIn(v.game.Next(puzzles.Claim{Limit: 8}), firstClaim).named("after an end that left a limit").expectError(errRaises),

		refused("a byte over the limit", moveAt, clvm.Text("abcdefghi")),
		refused("a list", moveAt, clvm.List(clvm.Text("a"))),
		refused("share too large", shareAt, clvm.Uint(uint64(v.game.Amount)+1)),
		refused("share negative", shareAt, clvm.Int(-1)),
		refused("share without its sign byte", shareAt, atom(200)),
		refused("share padded", shareAt, atom(0, 5)),
		refused("share a zero byte", shareAt, atom(0)),
		refused("share a list", shareAt, clvm.List(clvm.Int(5))),
		refused("limit too large", limitAt, clvm.Int(puzzles.MaxLimit+1)),
		refused("limit negative", limitAt, clvm.Int(-1)),
		refused("limit padded", limitAt, atom(0, 5)),
		refused("limit a zero byte", limitAt, atom(0)),
		refused("limit a list", limitAt, clvm.List(clvm.Int(5))),
		refused("commitment a zero byte", afterAt, atom(0)),
		refused("commitment of 31 bytes", afterAt, clvm.Atom(firstClaim.After[:31])),
		refused("commitment of 33 bytes", afterAt, clvm.Atom(make([]byte, 33))),
		refused("commitment a list", afterAt, clvm.List(clvm.Atom(firstClaim.After))),
	}
}

func acceptIn(game puzzles.Referee) Case {
	return newCase("accept", game.Accept(coinOf(game.Output())), moverOf(game))
}

func timeOutIn(game puzzles.Referee) Case {
	return newCase("timeout", game.TimeOut(coinOf(game.Output()))).withAge(game.Timeout)
}

func (v version) accept() Case {
	return acceptIn(v.game.Next(firstClaim)).expectOutputs(Bob.PayoutOutput(200), Alice.PayoutOutput(400))
}
func (v version) timeOut() Case {
	return timeOutIn(v.game.Next(firstClaim)).expectOutputs(Bob.PayoutOutput(200), Alice.PayoutOutput(400))
}

func (v version) splitRules() []Case {
	cases := []Case{
		v.timeOut().named("a block early").withAge(v.game.Timeout - 1).expectError(consensus.ErrHeightRelative),
		v.timeOut().named("long after").withAge(100_000),
		v.accept().named("in the last block").withAge(v.game.Timeout - 1),
	}
	if late := v.accept().withAge(v.game.Timeout); v.isV1() {
		cases = append(cases, late.named("after the timeout"))
	} else {
		cases = append(cases, late.named("that could block the timeout").expectError(consensus.ErrBeforeHeightRelative))
	}
	richest := v.game
	richest.Amount = math.MaxUint64
	for _, end := range []func(puzzles.Referee) Case{acceptIn, timeOutIn} {
		cases = append(cases,
			end(v.game).named("of a new game").expectOutputs(Bob.PayoutOutput(600)),
			end(v.game.Next(lastClaim)).named("of a finished game").expectOutputs(Bob.PayoutOutput(200), Alice.PayoutOutput(400)),
			end(v.game.Next(Claim("a", 600, 7))).named("with all to the mover").expectOutputs(Bob.PayoutOutput(600)),
			end(v.game.Next(Claim("a", 300, 7))).named("in equal halves").expectOutputs(Bob.PayoutOutput(300), Alice.PayoutOutput(300)),
			end(richest.Next(firstClaim)).named("of the largest coin").expectOutputs(Bob.PayoutOutput(200), Alice.PayoutOutput(math.MaxUint64-200)))
	}
	return cases
}

func slashIn(game puzzles.Referee, state, evidence *clvm.Node) Case {
	mover := moverOf(game)
	return newCase("slash", game.Slash(coinOf(game.Output()), state, evidence), mover).expectOutputs(mover.PayoutOutput(game.Amount))
}

func (v version) slashOf(first puzzles.Claim, evidence *clvm.Node) Case {
	return slashIn(v.game.Next(first), NewFillState(8), evidence)
}

func (v version) slash() Case { return v.slashOf(Claim("bad", 200, 5), proof) }

func (v version) slashRules() []Case {
	const validatorAt, stateAt = 1, 2
	declaring := func(claim puzzles.Claim, limit int, after []byte) Case {
		claim.Limit, claim.After = limit, after
		return v.slashOf(claim, clvm.Nil)
	}
	innocent := v.slashOf(firstClaim, proof).expectError(errRaises)
	convictsAll := clvm.Nil
	longest := v.newMaxLimitGame().Next(Claim(strings.Repeat("x", puzzles.MaxLimit), 13, 0))
	return []Case{
		v.slashOf(Claim("", 0, 8), clvm.Nil).named("of an empty move"),
		v.slashOf(Claim("abc", 13, 5), clvm.Nil).named("of a wrong share"),
		slashIn(v.game.Next(firstClaim).Next(Claim("d", 13, 4)), NewFillState(5), clvm.Nil).named("of a second move"),
		slashIn(longest, NewFillState(puzzles.MaxLimit), clvm.Nil).named("of the longest move"),
		v.slash().named("after the timeout").withAge(v.game.Timeout + 1),

		declaring(firstClaim, 4, firstClaim.After).named("of a limit too low"),
		declaring(firstClaim, 6, firstClaim.After).named("of a limit too high"),
		declaring(firstClaim, 5, hashState(NewFillState(4))).named("of a false state"),
		declaring(firstClaim, 0, nil).named("of a move falsely declared final"),
		declaring(firstClaim, 5, nil).named("of a move falsely declared final, with the true limit"),
		declaring(lastClaim, 0, hashState(NewFillState(1))).named("of a last move declared not to be"),
		declaring(lastClaim, 0, hashState(clvm.Nil)).named("of a last move that commits to nil"),
		declaring(lastClaim, 1, nil).named("of a last move that leaves a limit"),

		innocent.named("of a legal move"),
		v.slashOf(lastClaim, proof).named("of a legal last move").expectError(errRaises),
		v.slashOf(Claim("bad", 200, 5), clvm.Nil).named("without the evidence").expectError(errRaises),
		v.slashOf(firstClaim, clvm.List(proof)).named("with evidence on which the validator raises").expectError(errRaises),
		innocent.named("with another validator").withSolutionItem(validatorAt, convictsAll),
		innocent.named("with the state after the move").withSolutionItem(stateAt, NewFillState(5)),
		innocent.named("with a state in which the move is illegal").withSolutionItem(stateAt, NewFillState(1)),
		slashIn(v.game, NewFillState(8), clvm.Nil).named("of a new game").expectError(errRaises),
		slashIn(v.game, clvm.Nil, clvm.Nil).named("of a new game, from no state").expectError(errRaises),
	}
}
