package puzzlestest

import (
	"fmt"
	"math"

	"hotpotato/engine/chia"
	"hotpotato/engine/chia/consensus"
	"hotpotato/engine/clvm"
	"hotpotato/engine/puzzles"
)

// publishedSequence is the sequence number of the state that is unrolled. The next needs a sign byte.
const publishedSequence = 127

var (
	players   = [2]Player{Alice, Bob}
	payouts   = []puzzles.Output{Alice.PayoutOutput(1300), Bob.PayoutOutput(700)}
	keyedCoin = stakeCoin(Alice)
)

// listValidCases is each kind of spend, made properly.
func (v version) listValidCases() []Case {
	keyed := puzzles.Keyed{Key: Alice.SpendKey}.Spend(keyedCoin, chia.CreateCoin(Bob.Payout, 400), chia.CreateCoin(Alice.Payout, 600))
	cases := []Case{
		newCase("keyed", keyed, Alice).expectOutputs(Bob.PayoutOutput(400), Alice.PayoutOutput(600)),
		v.launch(),
		newCase("close", v.channel.Close(v.channelCoin, payouts), Alice, Bob).expectOutputs(payouts...),
		v.unroll(0), v.unroll(1), v.finish(), v.preempt(0), v.preempt(1),
		v.move(), v.accept(), v.timeOut(), v.slash(),
	}
	if v.isV1() {
		return cases
	}
	return append(cases, v.agree(0, false), v.agree(1, true), v.release(), v.breakLatch(0), v.breakLatch(1))
}

func stakeCoin(p Player) chia.Coin {
	return coinOf(puzzles.Output{PuzzleHash: puzzles.Keyed{Key: p.SpendKey}.Hash(), Amount: Channel.Amount / 2})
}

func stake(p Player, conditions ...*clvm.Node) Case {
	return newCase("stake", puzzles.Keyed{Key: p.SpendKey}.Spend(stakeCoin(p), conditions...), p)
}

func (v version) launch() Case {
	return newCase("launch", v.launcher.Launch()).
		bundledWith(stake(Alice, v.launcher.Create(), v.launcher.Assert()), stake(Bob, v.launcher.Assert())).
		expectOutputs(v.channel.Output())
}

func (v version) launchRules() []Case {
	honest := v.launch().expectError(consensus.ErrAnnouncement)
	alices, bobs := honest.otherSpends[0], honest.otherSpends[1]
	stolen := puzzles.Launcher{Set: v.channel.Set, Parent: v.launcher.Parent, Channel: Alice.PayoutOutput(v.channel.Amount)}
	short := puzzles.Launcher{Set: v.channel.Set, Parent: v.launcher.Parent, Channel: puzzles.Output{PuzzleHash: v.launcher.Channel.PuzzleHash, Amount: 1000}}
	foreign := puzzles.Launcher{Set: v.channel.Set, Parent: bobs.Spend.Coin.ID(), Channel: v.launcher.Channel}
	return []Case{
		alices.named("the initiator's, with no launch").expectError(consensus.ErrAnnouncement),
		bobs.named("the receiver's, with no launch").expectError(consensus.ErrAnnouncement),
		honest.named("to the initiator's wallet").withSpend(stolen.Launch()).bundledWith(stake(Alice, stolen.Create()), bobs),
		honest.named("of a smaller channel").withSpend(short.Launch()).bundledWith(stake(Alice, short.Create()), bobs),
		honest.named("by another launcher").withSpend(foreign.Launch()).bundledWith(alices, stake(Bob, foreign.Create())),
		honest.named("with one stake").bundledWith(alices).expectError(consensus.ErrMinting),
	}
}

func (v version) unrolled(publisher int, state puzzles.State) puzzles.Unroll {
	return puzzles.Unroll{Channel: v.channel, Publisher: publisher, State: state}
}

func (v version) publish(publisher int, state puzzles.SignedState) Case {
	puzzle := v.unrolled(publisher, state.State)
	outputs := []puzzles.Output{puzzle.Output()}
	if !v.isV1() {
		outputs = append(outputs, puzzle.Latch().Output())
	}
	return newCase(fmt.Sprint("unroll by ", publisher), v.channel.Unroll(v.channelCoin, publisher, state), players[publisher]).
		expectOutputs(outputs...)
}

func (v version) unroll(publisher int) Case {
	return v.publish(publisher, players[1-publisher].SignState(v.channel.ID, State(publishedSequence)))
}

func (v version) unrollRules() []Case {
	byBob := v.unroll(1).expectError(errRaises)
	return []Case{
		v.publish(0, Bob.SignState(v.channel.ID, State(0))).named("state 0"),
		v.publish(0, Bob.SignState(v.channel.ID, State(math.MaxUint64))).named("the last state"),
		v.publish(0, highS(Bob.SignState(v.channel.ID, State(1)))).named("high S"),
		byBob.named("named as 2").withSolutionItem(1, clvm.Int(2)),
		byBob.named("named as -1").withSolutionItem(1, clvm.Int(-1)),
		byBob.named("named with padding").withSolutionItem(1, clvm.Atom([]byte{0, 1})),
		byBob.named("named as a zero byte").withSolutionItem(1, clvm.Atom([]byte{0})),
		byBob.named("named as a list").withSolutionItem(1, clvm.List(clvm.Int(1))),
	}
}

// finishOf finishes the unroll coin that parent made.
func (v version) finishOf(parent chia.Coin) Case {
	puzzle := v.unrolled(0, State(publishedSequence))
	coin := puzzle.Output().ChildOf(parent)
	finish := newCase("finish", puzzle.Finish(coin)).withAge(v.channel.Timeout).expectOutputs(puzzle.State.Outputs...)
	if v.isV1() {
		return finish
	}
	return finish.bundledWith(newCase("release", puzzle.Latch().Release(coin)))
}

func (v version) finish() Case { return v.finishOf(chia.Coin{}) }

func (v version) finishRules() []Case {
	atOnce := v.finishOf(v.channelCoin)
	atOnce = atOnce.bundledWith(append(atOnce.otherSpends, v.unroll(0))...)
	return []Case{
		v.finish().named("a block early").withAge(v.channel.Timeout - 1).expectError(consensus.ErrHeightRelative),
		v.finish().named("long after").withAge(100_000),
		atOnce.named("in the block of the unroll").expectError(consensus.ErrEphemeralLock),
	}
}

// buildPreempt preempts the published state with another.
func (v version) buildPreempt(publisher int, state puzzles.SignedState) puzzles.Spend {
	puzzle := v.unrolled(publisher, State(publishedSequence))
	return puzzle.Preempt(coinOf(puzzle.Output()), state)
}

func (v version) preemptWith(publisher int, sequence uint64) Case {
	state := players[publisher].SignState(v.channel.ID, State(sequence))
	return newCase(fmt.Sprint("preempt of ", publisher), v.buildPreempt(publisher, state), players[1-publisher]).expectOutputs(state.Outputs...)
}

func (v version) preempt(publisher int) Case { return v.preemptWith(publisher, publishedSequence+1) }

func (v version) preemptRules() []Case {
	later, first := Alice.SignState(v.channel.ID, State(publishedSequence+1)), v.unrolled(0, State(0))
	atOnce := v.unrolled(0, State(publishedSequence))
	return []Case{
		v.preemptWith(0, publishedSequence).named("with an equal state").expectError(errRaises),
		v.preemptWith(0, publishedSequence-1).named("with a lower state").expectError(errRaises),
		v.preemptWith(0, 0).named("with state 0").expectError(errRaises),
		v.preemptWith(0, math.MaxUint64).named("with the last state"),
		v.preempt(0).named("who published state 0").withSpend(first.Preempt(coinOf(first.Output()), later)),
		v.preempt(0).named("high S").withSpend(v.buildPreempt(0, highS(later))),
		v.preempt(0).named("after the timeout").withAge(v.channel.Timeout + 1),
		v.preempt(0).named("after 90 days").withAge(puzzles.LatchExpiry + 1),
		v.preempt(0).named("in the block of the unroll").withSpend(atOnce.Preempt(atOnce.Output().ChildOf(v.channelCoin), later)).bundledWith(v.unroll(0)),
		v.preempt(0).named("by the publisher, with its own state").signedBy(Alice).expectError(errSignature),
		v.preempt(0).named("by the publisher, with the opponent's state").
			withSpend(v.buildPreempt(0, Bob.SignState(v.channel.ID, later.State))).signedBy(Alice).expectError(errRaises),
	}
}
