package puzzlestest

import (
	"crypto/sha256"
	"fmt"
	"math"
	"slices"

	"hotpotato/engine/chia"
	"hotpotato/engine/chia/consensus"
	"hotpotato/engine/clvm"
	"hotpotato/engine/puzzles"
)

// closeFeeRules shows that the peer cannot move a close's fee spend to another spend of the channel.
func (v version) closeFeeRules() []Case {
	feeSpend := stake(Bob, puzzles.AssertClose(v.channelCoin.ID()), chia.CreateCoin(Bob.Payout, 1000))
	feeSpend.Name = "keyed/for a close"
	other := v.channel.Output().ChildOf(keyedCoin)
	return []Case{
		feeSpend.bundledWith(newCase("close", v.channel.Close(v.channelCoin, payouts), Alice, Bob)).expectOutputs(Bob.PayoutOutput(1000)),
		feeSpend.named("alone").expectError(consensus.ErrAnnouncement),
		feeSpend.named("joined to a stale unroll").bundledWith(v.unroll(0)).expectError(consensus.ErrAnnouncement),
		feeSpend.named("joined to the close of a copy").
			bundledWith(newCase("close", v.channel.Close(other, payouts), Alice, Bob)).expectError(consensus.ErrAnnouncement),
	}
}

func (v version) agree(publisher int, late bool) Case {
	puzzle := v.unrolled(publisher, State(publishedSequence))
	agree := newCase(fmt.Sprint("agree with ", publisher), puzzle.Agree(coinOf(puzzle.Output()), late), players[1-publisher])
	if late {
		agree = agree.named("late").withAge(2 * v.channel.Timeout)
	}
	return agree.expectOutputs(puzzle.State.Outputs...)
}

func (v version) agreeRules() []Case {
	const lateAt = 1
	early, late, timeout := v.agree(0, false), v.agree(0, true), v.channel.Timeout
	return []Case{
		early.named("in the last block").withAge(timeout - 1),
		early.named("that could block the finish").withAge(timeout).expectError(consensus.ErrBeforeHeightRelative),
		early.named("at twice the timeout").withAge(2 * timeout).expectError(consensus.ErrBeforeHeightRelative),
		early.named("by a tower").signedBy(Bob.asTower()).expectError(errSignature),
		late.named("at once").withAge(0).expectError(consensus.ErrHeightRelative),
		late.named("a block early").withAge(2*timeout - 1).expectError(consensus.ErrHeightRelative),
		late.named("long after").withAge(100_000),
		late.named("flagged as 2").withSolutionItem(lateAt, clvm.Int(2)).expectError(errRaises),
		late.named("flagged with a list").withSolutionItem(lateAt, clvm.List(clvm.Int(1))).expectError(errRaises),
	}
}

func (v version) release() Case {
	finish := v.finish()
	return finish.otherSpends[0].withAge(finish.age).bundledWith(finish.bundledWith())
}

// newKeyedSibling spends a keyed coin that has the same parent as coin.
func newKeyedSibling(coin chia.Coin, amount chia.Mojos, conditions ...*clvm.Node) Case {
	keyed := puzzles.Keyed{Key: Alice.SpendKey}
	return newCase("keyed", keyed.Spend(chia.Coin{Parent: coin.Parent, PuzzleHash: keyed.Hash(), Amount: amount}, conditions...), Alice)
}

func (v version) latchedFinishRules() []Case {
	const parentAt, latchAt = 1, 2
	finish, puzzle := v.finish(), v.unrolled(0, State(publishedSequence))
	expired := finish.named("without the latch").withSpend(puzzle.FinishWithoutLatch(finish.Spend.Coin)).bundledWith()

	// The publisher can make copies of both coins, and release the copied latch.
	copied := v.finishOf(keyedCoin)
	withCopy := finish.bundledWith(copied.otherSpends[0], copied.bundledWith())

	// No unroll makes this sibling. It has no timeout of its own, and so shows that the finish has one.
	announcer := newKeyedSibling(finish.Spend.Coin, 0, chia.Condition(chia.OpCreateCoinAnnouncement, clvm.Nil))
	announced := finish.withSolutionItem(latchAt, announcer.Spend.Coin.PuzzleHash.Node()).bundledWith(announcer)
	return []Case{
		finish.named("alone").bundledWith().expectError(consensus.ErrAnnouncement),
		finish.named("beside the tower's break").bundledWith(v.breakLatch(0)).expectError(consensus.ErrAnnouncement),
		withCopy.named("with a copied latch").expectError(consensus.ErrAnnouncement),
		withCopy.named("with a copied latch and its parent").
			withSolutionItem(parentAt, keyedCoin.ID().Node()).expectError(consensus.ErrMyParentID),
		announced.named("a block early, with any announcer").withAge(v.channel.Timeout - 1).expectError(consensus.ErrHeightRelative),
		expired.named("after 90 days").withAge(puzzles.LatchExpiry),
		expired.named("a block early").withAge(puzzles.LatchExpiry - 1).expectError(consensus.ErrHeightRelative),
		expired.named("with a zero byte for a tail").withAge(puzzles.LatchExpiry).
			withSolution(clvm.Cons(finish.solutionItems()[0], clvm.Atom([]byte{0}))).expectError(errRaises),
	}
}

func (v version) releaseRules() []Case {
	const parentAt, unrollAt = 1, 2
	release, copied := v.release(), v.finishOf(keyedCoin)
	withCopy := release.bundledWith(copied)
	smaller := newKeyedSibling(release.Spend.Coin, v.channel.Amount-1)
	return []Case{
		release.named("alone").bundledWith().expectError(consensus.ErrConcurrentSpend),
		release.named("beside a preempt").bundledWith(v.preempt(0)),
		release.named("a block early").bundledWith(v.preempt(0)).withAge(v.channel.Timeout - 1).expectError(consensus.ErrHeightRelative),
		withCopy.named("with a copied unroll coin").expectError(consensus.ErrConcurrentSpend),
		withCopy.named("with a copied unroll coin and its parent").
			withSolutionItem(parentAt, keyedCoin.ID().Node()).expectError(consensus.ErrMyParentID),
		release.named("with a sibling of another amount").
			withSolutionItem(unrollAt, smaller.Spend.Coin.PuzzleHash.Node()).bundledWith(smaller).expectError(consensus.ErrConcurrentSpend),
		v.releaseNamingItself(),
	}
}

// releaseNamingItself searches for a latch whose puzzle hash ends with the channel's amount. The rest
// of that hash, given as the unroll coin's, then yields the latch's own id.
func (v version) releaseNamingItself() Case {
	const unrollAt, amount = 2, 100
	latch := puzzles.Latch{Channel: v.channel}
	latch.Channel.Amount = amount
	for latch.Output().PuzzleHash[31] != amount {
		latch.Sequence++
	}
	spend := latch.Release(chia.Coin{})
	return newCase("release", spend).named("that names itself as the unroll coin").withAge(v.channel.Timeout).
		withSolutionItem(unrollAt, clvm.Atom(spend.Coin.PuzzleHash[:31])).expectError(errRaises)
}

func (v version) breakWith(publisher int, state puzzles.SignedState) Case {
	latch := v.unrolled(publisher, State(publishedSequence)).Latch()
	return newCase(fmt.Sprint("break of ", publisher), latch.Break(coinOf(latch.Output()), state.Proof()), players[1-publisher].asTower())
}

func (v version) breakLatch(publisher int) Case {
	return v.breakWith(publisher, players[publisher].SignState(v.channel.ID, State(publishedSequence+2)))
}

func (v version) breakRules() []Case {
	const sequenceAt, outputsAt, signatureAt = 1, 2, 3
	honest, later := v.breakLatch(0), State(publishedSequence+2)
	with := func(sequence uint64) Case { return v.breakWith(0, Alice.SignState(v.channel.ID, State(sequence))) }
	// withJunk has the publisher sign what no state could be.
	withJunk := func(sequence, outputsHash []byte) Case {
		digest := chia.Hash(sha256.Sum256(slices.Concat([]byte{2}, outputsHash, hashState(clvm.Nil))))
		for _, item := range []*clvm.Node{clvm.Atom(sequence), v.channel.ID.Node(), clvm.Text("state")} {
			digest = clvm.PairHash(item.Hash(), digest)
		}
		signature := Alice.stateSecret.Sign(digest)
		return honest.withSolutionItem(sequenceAt, clvm.Atom(sequence)).withSolutionItem(outputsAt, clvm.Atom(outputsHash)).
			withSolutionItem(signatureAt, clvm.Atom(signature[:]))
	}
	first := v.unrolled(0, State(0)).Latch()
	return []Case{
		with(publishedSequence + 1).named("with the next state, which an honest publisher has signed").expectError(errRaises),
		with(publishedSequence).named("with an equal state").expectError(errRaises),
		with(0).named("with state 0").expectError(errRaises),
		with(math.MaxUint64).named("with the last state"),
		honest.named("who published state 0").withSpend(first.Break(coinOf(first.Output()), Alice.SignState(v.channel.ID, State(2)).Proof())),
		honest.named("after the timeout").withAge(v.channel.Timeout + 1),
		v.breakWith(0, highS(Alice.SignState(v.channel.ID, later))).named("high S"),
		v.breakWith(0, Bob.SignState(v.channel.ID, later)).named("with the tower's own player's state").expectError(errRaises),
		v.breakWith(0, Alice.SignState(chia.Hash{0xc2}, later)).named("with a state of another channel").expectError(errRaises),
		honest.named("with a state signature of zeros").withSolutionItem(signatureAt, clvm.Atom(make([]byte, 64))).expectError(errRaises),
		honest.named("by the publisher's tower").signedBy(Alice.asTower()).expectError(errSignature),
		honest.named("by the player's spend key").signedBy(Bob).expectError(errSignature),
		withJunk([]byte{1, 0}, make([]byte, 32)).named("with junk that the publisher signed"),
		withJunk([]byte{1, 0}, make([]byte, 33)).named("with 33 bytes for the outputs").expectError(errRaises),
		withJunk([]byte{1, 0}, make([]byte, 31)).named("with 31 bytes for the outputs").expectError(errRaises),
		withJunk(slices.Repeat([]byte{1}, 10), make([]byte, 32)).named("with 10 bytes for the sequence").expectError(errRaises),
		v.preempt(0).named("by a tower").signedBy(Bob.asTower()).expectError(errSignature),
	}
}
