// Package consensustest holds good and bad bundles, which are put both to package consensus and to
// Chia's own code.
package consensustest

import (
	"crypto/sha256"
	"math"
	"slices"

	"hotpotato/engine/chia"
	"hotpotato/engine/chia/consensus"
	"hotpotato/engine/clvm"
)

// The examples are judged on chia.Simulator at this height and time, when their coins are ten
// blocks and ten seconds old.
const (
	Height = 110
	Time   = 5010
	age    = 10
)

var (
	echo = clvm.Int(1) // the puzzle that returns its solution

	// Coin can be spent with any conditions.
	Coin  = chia.Coin{Parent: chia.Hash{1}, PuzzleHash: echo.Hash(), Amount: 1000}
	other = chia.Coin{Parent: chia.Hash{2}, PuzzleHash: echo.Hash(), Amount: math.MaxUint64}
	child = chia.Coin{Parent: Coin.ID(), PuzzleHash: echo.Hash(), Amount: 1000}

	hello = clvm.Text("hello")
	cond  = chia.Condition
)

// Example is a bundle and the reason that it must be refused, or nil.
type Example struct {
	Name     string
	Expected error
	Bundle   chia.SpendBundle
}

// Records returns the chain's record of each coin that bundle spends and does not create.
func Records(bundle chia.SpendBundle) map[chia.Hash]chia.CoinRecord {
	records := map[chia.Hash]chia.CoinRecord{}
	for _, spend := range bundle.Spends {
		if spend.Coin != child {
			records[spend.Coin.ID()] = chia.CoinRecord{Coin: spend.Coin, Confirmed: Height - age, Timestamp: Time - age}
		}
	}
	return records
}

// Bundle spends Coin alone.
func Bundle(conditions ...*clvm.Node) chia.SpendBundle { return bundleOf(spend(Coin, conditions...)) }

func bundleOf(spends ...chia.CoinSpend) chia.SpendBundle { return chia.SpendBundle{Spends: spends} }

func spend(coin chia.Coin, conditions ...*clvm.Node) chia.CoinSpend {
	return chia.CoinSpend{Coin: coin, Puzzle: echo.Bytes(), Solution: clvm.List(conditions...).Bytes()}
}

func number(op chia.Opcode, n int64) *clvm.Node { return cond(op, clvm.Int(n)) }

func pay(amount chia.Mojos) *clvm.Node { return chia.CreateCoin(echo.Hash(), amount) }

// Examples covers every condition, and each way to fail.
func Examples() []Example {
	return slices.Concat(forms(), money(), assertions(), locks(), signatures())
}

func forms() []Example {
	solved := func(solution ...byte) chia.SpendBundle {
		return bundleOf(chia.CoinSpend{Coin: Coin, Puzzle: echo.Bytes(), Solution: solution})
	}
	run := func(puzzle *clvm.Node) chia.SpendBundle {
		return bundleOf(chia.CoinSpend{Coin: chia.Coin{PuzzleHash: puzzle.Hash()}, Puzzle: puzzle.Bytes(), Solution: clvm.Nil.Bytes()})
	}
	remark := func(size int) chia.SpendBundle { return Bundle(cond(chia.OpRemark, clvm.Atom(make([]byte, size)))) }
	crowd := make([]chia.CoinSpend, 6001)
	for i := range crowd {
		crowd[i] = spend(chia.Coin{PuzzleHash: echo.Hash(), Amount: chia.Mojos(i)})
	}
	return []Example{
		{"no conditions", nil, Bundle()},
		{"largest bundle", nil, remark(458_278)},
		{"a byte too large", consensus.ErrCostExceeded, remark(458_279)},
		{"most spends", nil, bundleOf(crowd[1:]...)},
		{"too many spends", consensus.ErrTooManySpends, bundleOf(crowd...)},
		{"raise", consensus.ErrRuntime, run(clvm.List(clvm.Int(8)))},
		{"unknown operator", consensus.ErrRuntime, run(clvm.List(clvm.Int(99)))},
		{"wrong puzzle", consensus.ErrWrongPuzzleHash, bundleOf(spend(chia.Coin{}))},
		{"output is no list", consensus.ErrRuntime, solved(1)},
		{"solution cut short", consensus.ErrRuntime, solved(0xff)},
		{"solution with a tail", consensus.ErrRuntime, solved(0x80, 0x80)},
		{"back-reference", consensus.ErrRuntime, solved(0xff, 0xff, 1, 0x80, 0xfe, 1)},
		{"padded length", nil, solved(0xc0, 0)},
		{"condition is an atom", consensus.ErrInvalidCondition, Bundle(hello)},
		{"unknown opcode", consensus.ErrInvalidCondition, Bundle(cond(99))},
		{"padded opcode", consensus.ErrInvalidCondition, Bundle(clvm.List(clvm.Atom([]byte{0, 1})))},
		{"extra argument", consensus.ErrInvalidCondition, Bundle(cond(chia.OpReserveFee, clvm.Nil, clvm.Nil))},
		{"missing argument", consensus.ErrInvalidCondition, Bundle(cond(chia.OpReserveFee))},
	}
}

func money() []Example {
	create := func(args ...*clvm.Node) chia.SpendBundle {
		return Bundle(clvm.Cons(clvm.Int(int64(chia.OpCreateCoin)), clvm.Cons(echo.Hash().Node(), clvm.List(args...))))
	}
	return []Example{
		{"whole value", nil, Bundle(pay(400), pay(600))},
		{"hint", nil, create(clvm.Int(5), clvm.List(Coin.Parent.Node(), hello))},
		{"memos are an atom", nil, create(clvm.Int(5), hello)},
		{"argument after memos", consensus.ErrInvalidCondition, create(clvm.Int(5), clvm.Nil, clvm.Nil)},
		{"sums past 64 bits", nil, bundleOf(spend(Coin, pay(math.MaxUint64)), spend(other, pay(999)))},
		{"minting", consensus.ErrMinting, Bundle(pay(1001))},
		{"minting by overflow", consensus.ErrMinting, Bundle(pay(math.MaxUint64), pay(2))},
		{"duplicate output", consensus.ErrDuplicateOutput, Bundle(pay(1), pay(1))},
		{"negative amount", consensus.ErrNegativeAmount, create(clvm.Int(-1))},
		{"padded amount", consensus.ErrInvalidCondition, create(clvm.Atom([]byte{0, 1}))},
		{"huge amount", consensus.ErrAmountTooLarge, create(clvm.Text("123456789"))},
		{"fee reserved", nil, Bundle(pay(900), chia.ReserveFee(60), chia.ReserveFee(40))},
		{"fee short", consensus.ErrReserveFee, Bundle(pay(900), chia.ReserveFee(60), chia.ReserveFee(41))},
		{"fee reserved by overflow", consensus.ErrReserveFee, Bundle(chia.ReserveFee(math.MaxUint64), chia.ReserveFee(2))},
		{"coin spent twice", consensus.ErrDoubleSpend, bundleOf(spend(Coin), spend(Coin))},
	}
}

func assertions() []Example {
	both := func(mine, theirs *clvm.Node) chia.SpendBundle {
		return bundleOf(spend(Coin, mine, pay(Coin.Amount)), spend(other, theirs, pay(other.Amount)))
	}
	announce := cond(chia.OpCreateCoinAnnouncement, hello)
	byPuzzle := cond(chia.OpAssertPuzzleAnnouncement, chia.AnnouncementID(echo.Hash(), []byte("hello")).Node())
	send := cond(chia.OpSendMessage, clvm.Int(0b111_011), hello, echo.Hash().Node(), clvm.Uint(math.MaxUint64))
	receive := func(from chia.Coin) *clvm.Node {
		return cond(chia.OpReceiveMessage, clvm.Int(0b111_011), hello, from.ID().Node())
	}
	return []Example{
		{"coin announcement", nil, both(announce, chia.AssertCoinAnnouncement(Coin.ID(), []byte("hello")))},
		{"another's announcement", consensus.ErrAnnouncement, both(announce, chia.AssertCoinAnnouncement(other.ID(), []byte("hello")))},
		{"puzzle announcement", nil, both(cond(chia.OpCreatePuzzleAnnouncement, hello), byPuzzle)},
		{"no puzzle announcement", consensus.ErrAnnouncement, both(announce, byPuzzle)},
		{"longest announcement", nil, Bundle(cond(chia.OpCreateCoinAnnouncement, clvm.Atom(make([]byte, 1024))))},
		{"long announcement", consensus.ErrInvalidCondition, Bundle(cond(chia.OpCreateCoinAnnouncement, clvm.Atom(make([]byte, 1025))))},
		{"most announcements", nil, Bundle(slices.Repeat([]*clvm.Node{announce}, 1024)...)},
		{"too many announcements", consensus.ErrTooManyAnnouncements, Bundle(slices.Repeat([]*clvm.Node{announce}, 1025)...)},
		{"concurrent", nil, both(chia.AssertConcurrentSpend(other.ID()), cond(chia.OpAssertConcurrentPuzzle, echo.Hash().Node()))},
		{"no concurrent spend", consensus.ErrConcurrentSpend, Bundle(chia.AssertConcurrentSpend(other.ID()))},
		{"no concurrent puzzle", consensus.ErrConcurrentPuzzle, Bundle(cond(chia.OpAssertConcurrentPuzzle, Coin.Parent.Node()))},
		{"message", nil, both(send, receive(Coin))},
		{"message from another", consensus.ErrUnmatchedMessage, both(send, receive(other))},
		{"message mode", consensus.ErrMessageMode, Bundle(cond(chia.OpSendMessage, clvm.Int(64), hello))},
		{"myself", nil, Bundle(
			cond(chia.OpAssertMyCoinID, Coin.ID().Node()), cond(chia.OpAssertMyParentID, Coin.Parent.Node()),
			cond(chia.OpAssertMyPuzzleHash, echo.Hash().Node()), number(chia.OpAssertMyAmount, 1000),
			number(chia.OpAssertMyBirthHeight, Height-age), number(chia.OpAssertMyBirthSeconds, Time-age))},
		{"not my id", consensus.ErrMyCoinID, Bundle(cond(chia.OpAssertMyCoinID, other.ID().Node()))},
		{"not my parent", consensus.ErrMyParentID, Bundle(cond(chia.OpAssertMyParentID, other.Parent.Node()))},
		{"not my puzzle", consensus.ErrMyPuzzleHash, Bundle(cond(chia.OpAssertMyPuzzleHash, other.Parent.Node()))},
		{"not my amount", consensus.ErrMyAmount, Bundle(number(chia.OpAssertMyAmount, 999))},
		{"not my height", consensus.ErrMyBirthHeight, Bundle(number(chia.OpAssertMyBirthHeight, Height))},
		{"not my time", consensus.ErrMyBirthSeconds, Bundle(number(chia.OpAssertMyBirthSeconds, Time))},
	}
}

func locks() []Example {
	ephemeral := func(condition *clvm.Node) chia.SpendBundle {
		return bundleOf(spend(child, condition), spend(Coin, pay(child.Amount)))
	}
	examples := []Example{
		{"ephemeral", nil, ephemeral(cond(chia.OpAssertEphemeral))},
		{"not ephemeral", consensus.ErrNotEphemeral, Bundle(cond(chia.OpAssertEphemeral))},
		{"ephemeral with an expiry", nil, ephemeral(chia.AssertBeforeHeight(Height + 1))},
		{"ephemeral with a zero lock", consensus.ErrEphemeralLock, ephemeral(number(chia.OpAssertHeightRelative, 0))},
		{"ephemeral with a negative lock", consensus.ErrEphemeralLock, ephemeral(number(chia.OpAssertSecondsRelative, -1))},
		{"ephemeral with a birth", consensus.ErrEphemeralLock, ephemeral(number(chia.OpAssertMyBirthHeight, Height+1))},
	}
	for _, l := range []struct {
		from, before            chia.Opcode
		now                     int64
		early, late, impossible consensus.Error
	}{
		{80, 84, age, consensus.ErrSecondsRelative, consensus.ErrBeforeSecondsRelative, consensus.ErrImpossibleSecondsRelative},
		{81, 85, Time, consensus.ErrSecondsAbsolute, consensus.ErrBeforeSecondsAbsolute, consensus.ErrImpossibleSecondsAbsolute},
		{82, 86, age, consensus.ErrHeightRelative, consensus.ErrBeforeHeightRelative, consensus.ErrImpossibleHeightRelative},
		{83, 87, Height, consensus.ErrHeightAbsolute, consensus.ErrBeforeHeightAbsolute, consensus.ErrImpossibleHeightAbsolute},
	} {
		examples = append(examples,
			Example{"just in time for " + string(l.early), nil, Bundle(number(l.from, l.now), number(l.before, l.now+1))},
			Example{string(l.early), l.early, Bundle(number(l.from, l.now+1), number(l.from, 1))},
			Example{string(l.late), l.late, Bundle(number(l.before, l.now), number(l.before, l.now+1))},
			Example{string(l.impossible), l.impossible, Bundle(number(l.from, l.now), number(l.before, l.now))},
		)
	}
	return examples
}

func signatures() []Example {
	key, network := chia.NewSecretKey([32]byte{1}), chia.Simulator
	public := key.Public()
	signed := func(op chia.Opcode, asked *clvm.Node, message []byte) chia.SpendBundle {
		bundle := Bundle(cond(op, clvm.Atom(public[:]), asked), pay(Coin.Amount))
		bundle.Signature = key.Sign(message)
		return bundle
	}
	text, amount, puzzle, parent := []byte("hello"), []byte{0x03, 0xe8}, Coin.PuzzleHash[:], Coin.Parent[:]
	forMe := network.AggSigMe(text, Coin.ID())
	examples := []Example{
		{"signed for me", nil, signed(chia.OpAggSigMe, hello, forMe)},
		{"signed for another coin", consensus.ErrBadSignature, signed(chia.OpAggSigMe, hello, network.AggSigMe(text, other.ID()))},
		{"signed for another network", consensus.ErrBadSignature, signed(chia.OpAggSigMe, hello, chia.Mainnet.AggSigMe(text, Coin.ID()))},
		{"unsigned", consensus.ErrBadSignature, Bundle(cond(chia.OpAggSigMe, clvm.Atom(public[:]), hello))},
		{"needless signature", consensus.ErrBadSignature, signed(chia.OpRemark, hello, forMe)},
		{"unsafe", nil, signed(chia.OpAggSigUnsafe, hello, text)},
		{"unsafe posing as safe", consensus.ErrInvalidCondition, signed(chia.OpAggSigUnsafe, clvm.Atom(forMe), forMe)},
		{"infinity key", consensus.ErrInvalidCondition, Bundle(cond(chia.OpAggSigMe, clvm.Atom(append([]byte{0xc0}, make([]byte, 47)...)), hello))},
	}
	for i, fields := range [][][]byte{{parent}, {puzzle}, {amount}, {puzzle, amount}, {parent, amount}, {parent, puzzle}} {
		op := chia.OpAggSigParent + chia.Opcode(i)
		suffix := sha256.Sum256(append(network.AggSigData[:], byte(op)))
		message := slices.Concat(text, slices.Concat(fields...), suffix[:])
		examples = append(examples,
			Example{"signed for part of a coin", nil, signed(op, hello, message)},
			Example{"unsafe posing as partial", consensus.ErrInvalidCondition, signed(chia.OpAggSigUnsafe, clvm.Atom(message), message)},
		)
	}
	return examples
}
