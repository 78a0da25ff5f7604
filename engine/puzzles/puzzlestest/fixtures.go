package puzzlestest

import (
	"crypto/elliptic"
	_ "embed"
	"math/big"

	"hotpotato/engine/chia"
	"hotpotato/engine/clvm"
	"hotpotato/engine/puzzles"
	"hotpotato/engine/statekey"
)

// A Player is one side, with its secrets.
type Player struct {
	puzzles.Player
	SpendSecret chia.SecretKey
	TowerSecret chia.SecretKey
	stateSecret statekey.Signer
}

func newPlayer(n byte) Player {
	spend, state, tower := chia.NewSecretKey([32]byte{n, 1}), statekey.NewSigner([32]byte{n, 2}), chia.NewSecretKey([32]byte{n, 4})
	public := puzzles.Player{SpendKey: spend.Public(), StateKey: state.Public(), TowerKey: tower.Public(), Payout: chia.Hash{n, 3}}
	return Player{Player: public, SpendSecret: spend, TowerSecret: tower, stateSecret: state}
}

// asTower is a signer that uses the player's tower key.
func (p Player) asTower() Player {
	p.SpendSecret = p.TowerSecret
	return p
}

// PayoutOutput is an output to the player's wallet.
func (p Player) PayoutOutput(amount chia.Mojos) puzzles.Output {
	return puzzles.Output{PuzzleHash: p.Payout, Amount: amount}
}

// SignState signs a state of the given channel.
func (p Player) SignState(channelID chia.Hash, state puzzles.State) puzzles.SignedState {
	return puzzles.SignedState{State: state, Signature: p.stateSecret.Sign(state.Digest(channelID))}
}

var (
	//go:embed fill.hex
	fillHex string

	// Validator judges the game in fill.clsp.
	Validator = clvm.MustParseHex(fillHex)

	// Alice is the initiator.
	Alice = newPlayer(1)
	// Bob is the receiver.
	Bob        = newPlayer(2)
	thirdParty = newPlayer(3)

	// Channel holds a stake of 1,000 from each.
	Channel = puzzles.Channel{
		ID: chia.Hash{0xc1}, Amount: 2000, Timeout: 15, Players: [2]puzzles.Player{Alice.Player, Bob.Player},
	}
	// NewGame has room for eight bytes, and Alice to move.
	NewGame = puzzles.Referee{
		ID: 7, Amount: 600, Timeout: 20, Validator: Validator, Mover: Alice.Player, Waiter: Bob.Player,
		Last: puzzles.Claim{Limit: 8, After: hashState(NewFillState(8))},
	}
)

// NewFillState is the state of a game with so many bytes left to fill.
func NewFillState(left int) *clvm.Node { return clvm.List(clvm.Int(int64(left))) }

func hashState(state *clvm.Node) []byte {
	hash := state.Hash()
	return hash[:]
}

// Claim is a move, declared to leave so much room.
func Claim(move string, share chia.Mojos, left int) puzzles.Claim {
	claim := puzzles.Claim{Move: []byte(move), Share: share, Limit: left}
	if left > 0 {
		claim.After = hashState(NewFillState(left))
	}
	return claim
}

// State has NewGame live, and a little more for Alice the later it is.
func State(sequence uint64) puzzles.State {
	won := chia.Mojos(sequence % 700)
	return puzzles.State{Sequence: sequence, Outputs: []puzzles.Output{Alice.PayoutOutput(700 + won), Bob.PayoutOutput(700 - won), NewGame.Output()}}
}

// HighS returns the other form of a signature, which anyone can work out.
func HighS(signature statekey.Signature) statekey.Signature {
	s := new(big.Int).SetBytes(signature[32:])
	s.Sub(elliptic.P256().Params().N, s).FillBytes(signature[32:])
	return signature
}

func coinOf(output puzzles.Output) chia.Coin { return output.ChildOf(chia.Coin{}) }
