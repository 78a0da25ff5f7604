package puzzles

import (
	"fmt"
	"slices"

	"hotpotato/engine/chia"
	"hotpotato/engine/clvm"
	"hotpotato/engine/statekey"
)

// An Output is a coin to be made.
type Output struct {
	_          struct{} `cbor:",toarray"`
	PuzzleHash chia.Hash
	Amount     chia.Mojos
}

// ChildOf is the coin that this output becomes when parent is spent.
func (o Output) ChildOf(parent chia.Coin) chia.Coin {
	return chia.Coin{Parent: parent.ID(), PuzzleHash: o.PuzzleHash, Amount: o.Amount}
}

func buildCreateCoins(outputs []Output) *clvm.Node {
	conditions := make([]*clvm.Node, len(outputs))
	for i, output := range outputs {
		conditions[i] = chia.CreateCoin(output.PuzzleHash, output.Amount)
	}
	return clvm.List(conditions...)
}

// hashCreateCoins is buildCreateCoins(outputs).Hash(), without building the tree.
func hashCreateCoins(outputs []Output) chia.Hash {
	hash := clvm.Nil.Hash()
	for _, output := range slices.Backward(outputs) {
		conditionHash := clvm.ListHash(createCoinHash, clvm.AtomHash(output.PuzzleHash[:]), encodeMojos(output.Amount).Hash())
		hash = clvm.PairHash(conditionHash, hash)
	}
	return hash
}

// A State says how the channel's money is divided.
type State struct {
	Sequence uint64   `cbor:"Sequence"`
	Outputs  []Output `cbor:"Outputs"`
}

// Digest is what a state key signs.
func (s State) Digest(channelID chia.Hash) chia.Hash {
	return hashState(channelID, s.Sequence, hashCreateCoins(s.Outputs))
}

var stateTagHash, createCoinHash = clvm.Text("state").Hash(), clvm.Uint(uint64(chia.OpCreateCoin)).Hash()

// hashState returns the tree hash of ("state" channelID sequence outputs).
func hashState(channelID chia.Hash, sequence uint64, outputsHash chia.Hash) chia.Hash {
	return clvm.ListHash(stateTagHash, clvm.AtomHash(channelID[:]), clvm.Uint(sequence).Hash(), outputsHash)
}

// A SignedState is a state that one player has signed, for the other to publish or preempt with.
type SignedState struct {
	State
	Signature statekey.Signature `cbor:"Signature"`
}

func (s SignedState) arguments() []*clvm.Node {
	return []*clvm.Node{clvm.Uint(s.Sequence), buildCreateCoins(s.Outputs), clvm.Atom(s.Signature[:])}
}

// A StateProof shows that a player has signed a state with this sequence number, without showing the
// state's outputs.
type StateProof struct {
	Sequence uint64 `cbor:"1,keyasint"`
	// OutputsHash is the tree hash of the state's CREATE_COIN conditions.
	OutputsHash chia.Hash          `cbor:"2,keyasint"`
	Signature   statekey.Signature `cbor:"3,keyasint"`
}

// Proof is what a watchtower needs of s.
func (s SignedState) Proof() StateProof {
	return StateProof{Sequence: s.Sequence, OutputsHash: hashCreateCoins(s.Outputs), Signature: s.Signature}
}

// Verify checks that Signature is by stateKey, in the channel with this id.
func (p StateProof) Verify(channelID chia.Hash, stateKey statekey.Public) error {
	verifier, err := statekey.NewVerifier(stateKey)
	if err != nil {
		return fmt.Errorf("invalid state key %x: %w", stateKey, err)
	}
	if !verifier.Verify(hashState(channelID, p.Sequence, p.OutputsHash), p.Signature) {
		return fmt.Errorf("invalid signature on state %d", p.Sequence)
	}
	return nil
}
