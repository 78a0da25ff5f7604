package puzzlestest

import (
	"slices"

	"hotpotato/engine/chia"
	"hotpotato/engine/clvm"
	"hotpotato/engine/puzzles"
)

// badSignatures tries a spend with spend signatures that are missing, wrong or borrowed.
func (c Case) badSignatures(valid []Case) []Case {
	if len(c.signers) == 0 {
		return nil
	}
	c = c.expectError(errSignature)
	twin, untagged := c.Spend, c.Spend
	twin.Coin.Parent[0]++
	_, untagged.Signed, _ = c.Spend.Signed.Pair()
	cases := []Case{
		c.named("unsigned").signedBy(),
		c.named("signed for another coin").withMessage(twin.Message(Network)),
		c.named("signed for another network").withMessage(c.Spend.Message(chia.Mainnet)),
		c.named("signed without its tag").withMessage(untagged.Message(Network)),
	}
	for i, signer := range c.signers {
		opponent := Alice
		if signer.Player == Alice.Player {
			opponent = Bob
		}
		rest := slices.Delete(slices.Clone(c.signers), i, i+1)
		cases = append(cases,
			c.named("signer %d left out", i).signedBy(rest...),
			c.named("the opponent for signer %d", i).signedBy(append([]Player{opponent}, rest...)...),
			c.named("a stranger for signer %d", i).signedBy(append([]Player{thirdParty}, rest...)...))
	}
	for _, other := range valid {
		if other.Name != c.Name && other.Spend.Signed != nil {
			other.Spend.Coin = c.Spend.Coin
			cases = append(cases, c.named("signed as %s", other.Name).withMessage(other.Spend.Message(Network)))
		}
	}
	return cases
}

// changedParts alters each atom of the solution in turn, as a farmer could, under the same signature.
func (c Case) changedParts() (cases []Case) {
	if c.Spend.Signed != nil {
		c = c.withMessage(c.Spend.Message(Network))
	}
	for i, solution := range alterations(c.call()) {
		cases = append(cases, c.named("atom %d changed", i).withSolution(solution).expectError(errAny))
	}
	return cases
}

func alterations(tree *clvm.Node) (altered []*clvm.Node) {
	first, rest, isPair := tree.Pair()
	if !isPair {
		atom, _ := tree.Atom()
		if len(atom) == 0 {
			return []*clvm.Node{clvm.Int(1)}
		}
		atom = slices.Clone(atom)
		atom[len(atom)-1]-- // an amount that grew would fail anyway
		return []*clvm.Node{clvm.Atom(atom)}
	}
	for _, other := range alterations(first) {
		altered = append(altered, clvm.Cons(other, rest))
	}
	for _, other := range alterations(rest) {
		altered = append(altered, clvm.Cons(first, other))
	}
	return altered
}

// badShapes are solutions that the puzzle must refuse even from the rightful signers.
func (v version) badShapes(c Case) []Case {
	items := c.solutionItems()
	ending := func(tail *clvm.Node) Case {
		for _, item := range slices.Backward(items) {
			tail = clvm.Cons(item, tail)
		}
		return c.withSolution(tail).expectError(errRaises)
	}
	if c.Spend.Coin == keyedCoin { // its key may sign any conditions, but nobody else may add one
		added := ending(clvm.List(chia.Condition(chia.OpRemark))).withMessage(c.Spend.Message(Network))
		return []Case{added.named("with a remark added").expectError(errSignature)}
	}
	var cases []Case
	if !v.isV1() && c.Spend.Coin == v.channelCoin && len(c.signers) == 2 { // both may sign any conditions
		added := ending(clvm.List(chia.Condition(chia.OpRemark))).withMessage(c.Spend.Message(Network))
		cases = []Case{added.named("with a remark added").expectError(errSignature)}
	} else {
		cases = []Case{
			ending(clvm.List(clvm.Text("junk"))).named("with an extra item"),
			ending(clvm.List(clvm.Nil)).named("with an extra nil"),
			ending(clvm.Atom([]byte{0})).named("with a zero byte for a tail"),
			c.named("an item short").withSolution(clvm.List(items[:len(items)-1]...)).expectError(errRaises),
		}
	}
	if c.Spend.Coin != v.launcher.Coin() {
		cases = append(cases,
			c.named("of an unknown kind").withSolutionItem(0, clvm.Text("other")).expectError(errRaises),
			c.named("of no kind").withSolutionItem(0, clvm.Nil).expectError(errRaises),
			c.named("with a list for its kind").withSolutionItem(0, clvm.List(items[0])).expectError(errRaises))
	}
	return cases
}

// stateForgeries has a player present, duly signed, a state that the opponent never signed.
func (v version) stateForgeries() (cases []Case) {
	for _, use := range []struct {
		Case
		opponent Player
		present  func(puzzles.SignedState) puzzles.Spend
	}{
		{v.unroll(0), Bob, func(s puzzles.SignedState) puzzles.Spend { return v.channel.Unroll(v.channelCoin, 0, s) }},
		{v.unroll(1), Alice, func(s puzzles.SignedState) puzzles.Spend { return v.channel.Unroll(v.channelCoin, 1, s) }},
		{v.preempt(0), Alice, func(s puzzles.SignedState) puzzles.Spend { return v.buildPreempt(0, s) }},
		{v.preempt(1), Bob, func(s puzzles.SignedState) puzzles.Spend { return v.buildPreempt(1, s) }},
	} {
		state, signatureAt := State(publishedSequence+1), len(use.solutionItems())-1
		genuine := use.opponent.SignState(v.channel.ID, state)
		honest := use.withSpend(use.present(genuine))
		signed, _ := honest.solutionItems()[signatureAt].Atom()
		untagged := clvm.List(v.channel.ID.Node(), honest.solutionItems()[signatureAt-2], honest.solutionItems()[signatureAt-1])
		borrowed := func(from puzzles.SignedState) []byte { return from.Signature[:] }
		for _, forgery := range []struct {
			name      string
			signature []byte
		}{
			{"missing", nil},
			{"of zeros", make([]byte, 64)},
			{"cut short", signed[:63]},
			{"padded", append([]byte{0}, signed...)},
			{"of its own", borrowed(use.signers[0].SignState(v.channel.ID, state))},
			{"of a stranger", borrowed(thirdParty.SignState(v.channel.ID, state))},
			{"from another channel", borrowed(use.opponent.SignState(chia.Hash{0xc2}, state))},
			{"on another sequence number", borrowed(use.opponent.SignState(v.channel.ID, puzzles.State{Sequence: 1, Outputs: state.Outputs}))},
			{"on other outputs", borrowed(use.opponent.SignState(v.channel.ID, puzzles.State{Sequence: state.Sequence, Outputs: payouts}))},
			{"without its tag", borrowed(puzzles.SignedState{Signature: use.opponent.stateSecret.Sign(untagged.Hash())})},
		} {
			cases = append(cases, honest.named("state signature %s", forgery.name).withSolutionItem(signatureAt, clvm.Atom(forgery.signature)).expectError(errRaises))
		}

		// A farmer may hold other genuine states, and can turn any signature into its high-S form.
		for name, other := range map[string]puzzles.SignedState{
			"another genuine state": use.opponent.SignState(v.channel.ID, State(publishedSequence+2)),
			"the high-S form":       highS(genuine),
		} {
			swapped := use.withSpend(use.present(other)).withMessage(honest.Spend.Message(Network))
			cases = append(cases, swapped.named("swapped for %s", name).expectError(errSignature))
		}
	}
	return cases
}

func highS(state puzzles.SignedState) puzzles.SignedState {
	state.Signature = HighS(state.Signature)
	return state
}

// badBranches tries a dispatcher with programs that its coin does not commit to for this kind of spend.
func (c Case) badBranches(valid []Case) []Case {
	revealed, call, ok := c.splitSolution()
	if !ok {
		return nil
	}
	before, rest, _ := revealed.Pair()
	after, program, _ := rest.Pair()
	revealing := func(name string, before, after, program *clvm.Node) Case {
		forged := c.named("%s", name).expectError(errRaises)
		forged.Spend.Solution = clvm.Cons(clvm.Cons(before, clvm.Cons(after, program)), call)
		return forged
	}
	pad := func(hashes *clvm.Node) *clvm.Node {
		atom, _ := hashes.Atom()
		return clvm.Atom(append(slices.Clone(atom), 0))
	}
	theft := clvm.Cons(clvm.Int(1), clvm.List(chia.CreateCoin(thirdParty.Payout, c.Spend.Coin.Amount)))
	cases := []Case{
		revealing("with a foreign branch", before, after, theft).signedBy(),
		revealing("with an equivalent branch", before, after, clvm.Curry(program)),
		revealing("with padding before its branch", pad(before), after, program),
		revealing("with padding after its branch", before, pad(after), program),
	}
	// A branch that ran under another kind would mislead whoever reads the spend.
	for _, other := range valid {
		if kind := other.solutionItems()[0]; other.Spend.Puzzle.Hash() == c.Spend.Puzzle.Hash() && kind.Hash() != c.solutionItems()[0].Hash() {
			cases = append(cases, c.named("under the kind of %s", other.Name).withSolutionItem(0, kind).expectError(errRaises))
		}
	}
	return cases
}
