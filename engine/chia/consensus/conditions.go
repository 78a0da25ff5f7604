package consensus

import (
	"bytes"
	"crypto/sha256"
	"math"
	"math/big"
	"slices"

	"hotpotato/engine/chia"
	"hotpotato/engine/clvm"
)

const (
	maxAmount        = math.MaxUint64
	maxAnnouncements = 1024 // for each spend, assertions and messages included
)

var assertionFailures = map[chia.Opcode]Error{
	chia.OpAssertCoinAnnouncement:   ErrAnnouncement,
	chia.OpAssertPuzzleAnnouncement: ErrAnnouncement,
	chia.OpAssertConcurrentSpend:    ErrConcurrentSpend,
	chia.OpAssertConcurrentPuzzle:   ErrConcurrentPuzzle,
}

func (v *validation) addCondition(spend *Spend, condition *clvm.Node) error {
	op, rest, ok := chia.SplitCondition(condition)
	if !ok {
		return ErrInvalidCondition
	}
	args := &arguments{rest: rest}
	switch {
	case op == chia.OpRemark:
		return nil
	case op.IsAggSig():
		v.addSignature(spend, op, args)
	case op == chia.OpCreateCoin:
		v.addCoin(spend, args)
	case op == chia.OpReserveFee:
		v.reserveFee.Add(&v.reserveFee, new(big.Int).SetUint64(args.bounded(maxAmount, ErrReserveFee)))
	case chia.OpCreateCoinAnnouncement <= op && op <= chia.OpReceiveMessage:
		v.addAnnouncement(spend, op, args)
	case chia.OpAssertMyCoinID <= op && op <= chia.OpAssertEphemeral:
		spend.assertAboutSelf(op, args)
	case chia.OpAssertSecondsRelative <= op && op <= chia.OpAssertBeforeHeightAbsolute:
		v.addLock(spend, op, args)
	default:
		return ErrInvalidCondition
	}
	args.require(args.rest.IsNil(), ErrInvalidCondition)
	return args.err
}

func (v *validation) addCoin(spend *Spend, args *arguments) {
	addition := Addition{Coin: chia.Coin{Parent: spend.ID, PuzzleHash: args.hash(ErrInvalidCondition), Amount: args.amount()}}
	if !args.rest.IsNil() {
		if memo, _, ok := args.next().Pair(); ok {
			if hint, _ := memo.Atom(); len(hint) <= len(chia.Hash{}) {
				addition.Hint = bytes.Clone(hint)
			}
		}
	}
	id := addition.Coin.ID()
	args.require(!v.created[id], ErrDuplicateOutput)
	v.created[id] = true
	spend.Additions = append(spend.Additions, addition)
}

func (s *Spend) assertAboutSelf(op chia.Opcode, args *arguments) {
	assertBirth := func(birth **uint64, limit uint64, failure Error) {
		value := args.bounded(limit, failure)
		args.require(*birth == nil || **birth == value, failure)
		*birth, s.needsBirth = &value, true
	}
	switch op {
	case chia.OpAssertMyCoinID:
		args.require(args.hash(ErrMyCoinID) == s.ID, ErrMyCoinID)
	case chia.OpAssertMyParentID:
		args.require(args.hash(ErrMyParentID) == s.Coin.Parent, ErrMyParentID)
	case chia.OpAssertMyPuzzleHash:
		args.require(args.hash(ErrMyPuzzleHash) == s.Coin.PuzzleHash, ErrMyPuzzleHash)
	case chia.OpAssertMyAmount:
		args.require(args.bounded(maxAmount, ErrMyAmount) == uint64(s.Coin.Amount), ErrMyAmount)
	case chia.OpAssertMyBirthSeconds:
		assertBirth(&s.birthSeconds, math.MaxUint64, ErrMyBirthSeconds)
	case chia.OpAssertMyBirthHeight:
		assertBirth(&s.birthHeight, math.MaxUint32, ErrMyBirthHeight)
	case chia.OpAssertEphemeral:
		s.mustBeEphemeral = true
	}
}

// parts picks the fields of a coin to which a signature or a message commits.
type parts uint64

const (
	amountPart parts = 1 << iota
	puzzlePart
	parentPart
	wholeCoin = parentPart | puzzlePart | amountPart // stands for the coin's id
)

func (p parts) of(coin chia.Coin) (fields []byte) {
	if p == wholeCoin {
		id := coin.ID()
		return id[:]
	}
	if p&parentPart != 0 {
		fields = append(fields, coin.Parent[:]...)
	}
	if p&puzzlePart != 0 {
		fields = append(fields, coin.PuzzleHash[:]...)
	}
	if p&amountPart != 0 {
		amount, _ := clvm.Uint(uint64(coin.Amount)).Atom()
		fields = append(fields, amount...)
	}
	return fields
}

// read takes the same fields as of gives from a condition's arguments.
func (p parts) read(args *arguments) []byte {
	if p == wholeCoin {
		return args.fixed(len(chia.Hash{}), ErrInvalidCondition)
	}
	var coin chia.Coin
	if p&parentPart != 0 {
		coin.Parent = args.hash(ErrInvalidCondition)
	}
	if p&puzzlePart != 0 {
		coin.PuzzleHash = args.hash(ErrInvalidCondition)
	}
	if p&amountPart != 0 {
		coin.Amount = args.amount()
	}
	return p.of(coin)
}

var signedParts = map[chia.Opcode]parts{
	chia.OpAggSigParent:       parentPart,
	chia.OpAggSigPuzzle:       puzzlePart,
	chia.OpAggSigAmount:       amountPart,
	chia.OpAggSigPuzzleAmount: puzzlePart | amountPart,
	chia.OpAggSigParentAmount: parentPart | amountPart,
	chia.OpAggSigParentPuzzle: parentPart | puzzlePart,
	chia.OpAggSigMe:           wholeCoin,
}

// signatureSuffix keeps a signature of one kind from passing for another.
func (v *validation) signatureSuffix(op chia.Opcode) []byte {
	if op == chia.OpAggSigMe {
		return v.network.AggSigData[:]
	}
	suffix := sha256.Sum256(append(v.network.AggSigData[:], byte(op)))
	return suffix[:]
}

func (v *validation) addSignature(spend *Spend, op chia.Opcode, args *arguments) {
	key := chia.PublicKey(args.fixed(len(chia.PublicKey{}), ErrInvalidCondition))
	args.require(key.Validate() == nil, ErrInvalidCondition)
	text := args.message()
	if op == chia.OpAggSigUnsafe {
		for other := range signedParts {
			args.require(!bytes.HasSuffix(text, v.signatureSuffix(other)), ErrInvalidCondition)
		}
	} else {
		text = slices.Concat(text, signedParts[op].of(spend.Coin), v.signatureSuffix(op))
	}
	v.signed = append(v.signed, chia.SignedMessage{Key: key, Message: text})
	spend.Dedup = false
}

func (v *validation) addAnnouncement(spend *Spend, op chia.Opcode, args *arguments) {
	switch op {
	case chia.OpCreateCoinAnnouncement:
		v.facts[assertable{chia.OpAssertCoinAnnouncement, chia.AnnouncementID(spend.ID, args.message())}] = true
	case chia.OpCreatePuzzleAnnouncement:
		v.facts[assertable{chia.OpAssertPuzzleAnnouncement, chia.AnnouncementID(spend.Coin.PuzzleHash, args.message())}] = true
	case chia.OpSendMessage, chia.OpReceiveMessage:
		v.addMessage(spend, op, args)
	default:
		v.asserted = append(v.asserted, assertable{op, args.hash(assertionFailures[op])})
	}
	spend.announcements++
	args.require(spend.announcements <= maxAnnouncements, ErrTooManyAnnouncements)
}

// message must be received exactly as often as it is sent.
type message struct {
	mode           parts // the sender's in the high three bits, the receiver's in the low
	from, to, text string
}

func (v *validation) addMessage(spend *Spend, op chia.Opcode, args *arguments) {
	mode := parts(args.bounded(0b111_111, ErrMessageMode))
	text := string(args.message())
	from, to := mode>>3, mode&wholeCoin
	if op == chia.OpSendMessage {
		v.messages[message{mode, string(from.of(spend.Coin)), string(to.read(args)), text}]++
	} else {
		v.messages[message{mode, string(from.read(args)), string(to.of(spend.Coin)), text}]--
	}
	spend.Dedup = false
}
