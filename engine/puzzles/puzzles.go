// Package puzzles holds the Chialisp that guards every coin of a channel, and builds and reads
// the spends of those coins. The .hex files are compiled from the .clsp files by `make puzzles`.
package puzzles

import (
	"cmp"
	"embed"

	"hotpotato/engine/chia"
	"hotpotato/engine/clvm"
)

//go:embed *.hex v2/*.hex
var hexFiles embed.FS

// mustLoadProgram parses the embedded file name + ".hex".
func mustLoadProgram(name string) *clvm.Node {
	text, err := hexFiles.ReadFile(name + ".hex")
	if err != nil {
		panic(err)
	}
	return clvm.MustParseHex(string(text))
}

// A Set is the uncurried programs of one protocol version. Wherever a puzzle's Set is nil, it is V1.
type Set struct {
	Keyed, Launcher *clvm.Node
	// Channel, Unroll and Referee hold every branch of their coin. Only V1 has them.
	Channel, Unroll, Referee *clvm.Node
	// Dispatcher is the puzzle of those coins and of the latch from V2 on. It runs one of Branches.
	Dispatcher *clvm.Node
	Branches   map[Kind]*clvm.Node
}

// V1 is the programs of the first protocol version.
var V1 = &Set{
	Keyed:    mustLoadProgram("keyed"),
	Launcher: mustLoadProgram("launcher"),
	Channel:  mustLoadProgram("channel"),
	Unroll:   mustLoadProgram("unroll"),
	Referee:  mustLoadProgram("referee"),
}

// V2 is the programs of the second protocol version.
var V2 = &Set{
	Keyed:      V1.Keyed,
	Launcher:   mustLoadProgram("v2/launcher"),
	Dispatcher: mustLoadProgram("v2/dispatcher"),
	Branches: mustLoadBranches("v2", KindClose, KindUnroll, KindFinish, KindAgree, KindPreempt, KindRelease, KindBreak,
		KindMove, KindAccept, KindTimeout, KindSlash),
}

func mustLoadBranches(directory string, kinds ...Kind) map[Kind]*clvm.Node {
	branches := map[Kind]*clvm.Node{}
	for _, kind := range kinds {
		branches[kind] = mustLoadProgram(directory + "/" + string(kind))
	}
	return branches
}

func (s *Set) orDefault() *Set { return cmp.Or(s, V1) }

// IsV1 reports whether the coins follow the first version's rules: there is no latch and no agree, a
// close makes no announcement, and an accept does not expire.
func (s *Set) IsV1() bool { return s.orDefault().Dispatcher == nil }

// A Spend is one coin spend before it is signed.
type Spend struct {
	Coin             chia.Coin
	Puzzle, Solution *clvm.Node
	// Signed is the tree whose hash the spend's keys sign, or nil if it needs no signature.
	Signed *clvm.Node
}

// Message is what a spend key signs for this spend.
func (s Spend) Message(network chia.Network) []byte {
	hash := s.Signed.Hash()
	return network.AggSigMe(hash[:], s.Coin.ID())
}

// Sign returns the spend as a bundle, signed by key if it needs a signature.
func (s Spend) Sign(network chia.Network, key chia.SecretKey) chia.SpendBundle {
	if s.Signed == nil {
		return s.WithSignature(chia.Signature{})
	}
	return s.WithSignature(key.Sign(s.Message(network)))
}

// WithSignature returns the spend as a bundle with a signature made elsewhere.
func (s Spend) WithSignature(signature chia.Signature) chia.SpendBundle {
	return chia.SpendBundle{Spends: []chia.CoinSpend{s.CoinSpend()}, Signature: signature}
}

// CoinSpend serialises the spend.
func (s Spend) CoinSpend() chia.CoinSpend {
	return chia.CoinSpend{Coin: s.Coin, Puzzle: s.Puzzle.Bytes(), Solution: s.Solution.Bytes()}
}

func encodeMojos(amount chia.Mojos) *clvm.Node { return clvm.Uint(uint64(amount)) }

func encodeBlocks(blockCount uint32) *clvm.Node { return clvm.Uint(uint64(blockCount)) }
