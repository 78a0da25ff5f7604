package puzzles

import (
	"slices"

	"hotpotato/engine/chia"
	"hotpotato/engine/clvm"
)

// A Launcher is the coin of no value through which two stakes become a channel coin.
type Launcher struct {
	Set *Set
	// Parent is the id of the initiator's stake coin.
	Parent  chia.Hash
	Channel Output
}

// Coin is the launcher itself.
func (l Launcher) Coin() chia.Coin {
	return chia.Coin{Parent: l.Parent, PuzzleHash: l.program().Hash()}
}

// ChannelCoin is the coin that the launcher makes.
func (l Launcher) ChannelCoin() chia.Coin { return l.Channel.ChildOf(l.Coin()) }

// Create is the condition with which the parent makes the launcher.
func (l Launcher) Create() *clvm.Node { return chia.CreateCoin(l.program().Hash(), 0) }

// Assert is the condition that holds only in a block where this launcher makes this channel.
func (l Launcher) Assert() *clvm.Node {
	if l.Set.IsV1() {
		message := clvm.Cons(clvm.Text("launch"), l.solution()).Hash()
		return chia.AssertCoinAnnouncement(l.Coin().ID(), message[:])
	}
	amount, _ := encodeMojos(l.Channel.Amount).Atom()
	return chia.AssertCoinAnnouncement(l.Coin().ID(), slices.Concat(l.Channel.PuzzleHash[:], amount))
}

// Launch makes the channel coin.
func (l Launcher) Launch() Spend {
	return Spend{Coin: l.Coin(), Puzzle: l.program(), Solution: l.solution()}
}

func (l Launcher) program() *clvm.Node { return l.Set.orDefault().Launcher }

func (l Launcher) solution() *clvm.Node {
	return clvm.List(l.Channel.PuzzleHash.Node(), encodeMojos(l.Channel.Amount))
}
