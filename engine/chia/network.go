package chia

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/btcsuite/btcd/btcutil/bech32"
)

// Network identifies a chain.
type Network struct {
	Name       string `cbor:"Name"`
	Prefix     string `cbor:"Prefix"` // of addresses
	Genesis    Hash   `cbor:"Genesis"`
	AggSigData Hash   `cbor:"AggSigData"` // ends every signed message, so that a signature is good on one network only
}

// The networks known by name. Simulator has the values of Chia's own simulator.
var (
	Mainnet   = knownNetwork("mainnet", "xch", "ccd5bb71183532bff220ba46c268991a3ff07eb358e8255a65c30a2dce0e5fbb")
	Testnet11 = knownNetwork("testnet11", "txch", "37a90eb5185a9c4439a91ddc98bbadce7b4feba060d50116a067de66bf236615")
	Simulator = knownNetwork("simulator0", "txch", "eb8c4d20b322be8d9fddbf9412016bdffe9a2901d7edb0e364e94266d0e095f7")
)

func knownNetwork(name, prefix, genesis string) Network {
	var challenge Hash
	if err := challenge.UnmarshalText([]byte(genesis)); err != nil {
		panic(err)
	}
	return Network{Name: name, Prefix: prefix, Genesis: challenge, AggSigData: challenge}
}

// IsRealMoney reports whether coins on n may be worth something. A network is not real only if its name
// starts with "simulator" and it shares no identity with a public one.
func (n Network) IsRealMoney() bool {
	public := []Hash{Mainnet.Genesis, Testnet11.Genesis}
	return !strings.HasPrefix(n.Name, "simulator") || strings.EqualFold(n.Prefix, Mainnet.Prefix) ||
		slices.Contains(public, n.Genesis) || slices.Contains(public, n.AggSigData)
}

// MainnetRulesSimulatorName is the name of a simulated network that applies mainnet's fee and block rules.
const MainnetRulesSimulatorName = "simulator-mainnet"

// HasMainnetRules reports whether spends on n need fees and confirmations as on mainnet. That is
// true of every real network, and of a simulator named [MainnetRulesSimulatorName].
func (n Network) HasMainnetRules() bool {
	return n.IsRealMoney() || n.Name == MainnetRulesSimulatorName
}

// InferGenesis returns n with its signing data in place of a missing genesis challenge. The two are
// equal on Chia's networks and on the simulators, and some nodes report only the signing data.
func (n Network) InferGenesis() Network {
	n.Genesis = cmp.Or(n.Genesis, n.AggSigData)
	return n
}

// IsInconsistent reports whether n has a public network's genesis, but not its prefix and signing data.
// Money sent on such a source's word could not be signed for.
func (n Network) IsInconsistent() bool {
	return slices.ContainsFunc([]Network{Mainnet, Testnet11}, func(public Network) bool {
		return n.Genesis == public.Genesis && (n.Prefix != public.Prefix || n.AggSigData != public.AggSigData)
	})
}

// AggSigMe returns what must be signed when the given coin asks for message with AGG_SIG_ME.
func (n Network) AggSigMe(message []byte, coin Hash) []byte {
	return slices.Concat(message, coin[:], n.AggSigData[:])
}

// Address writes a puzzle hash in bech32m.
func (n Network) Address(puzzleHash Hash) string {
	// Neither call can fail: the widths are valid, and the digits come from the first.
	digits, _ := bech32.ConvertBits(puzzleHash[:], 8, 5, true)
	address, _ := bech32.EncodeM(n.Prefix, digits)
	return address
}

// NormalizeAddress returns text in lower case, without white space and the invisible characters that a
// web page or a file can add to it.
func NormalizeAddress(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.White_Space, unicode.Cf) {
			return -1
		}
		return unicode.ToLower(r)
	}, text)
}

// ParseAddress returns the puzzle hash in an address of this network.
func (n Network) ParseAddress(address string) (Hash, error) {
	prefix, digits, version, err := bech32.DecodeGeneric(NormalizeAddress(address))
	if err != nil || version != bech32.VersionM {
		return Hash{}, fmt.Errorf("not a Chia address: look for a typing mistake (it should start with %s1)", n.Prefix)
	}
	if prefix != n.Prefix {
		return Hash{}, fmt.Errorf("the address is for another network: it starts with %s, not %s", prefix, n.Prefix)
	}
	puzzleHash, err := bech32.ConvertBits(digits, 5, 8, false)
	if err != nil || len(puzzleHash) != len(Hash{}) {
		return Hash{}, fmt.Errorf("the address does not hold a puzzle hash of %d bytes", len(Hash{}))
	}
	return Hash(puzzleHash), nil
}
