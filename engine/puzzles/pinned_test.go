package puzzles

import (
	"testing"

	"github.com/stretchr/testify/require"
)

// A different puzzle is a different protocol, and needs a new protocol.Version.
func TestHashesArePinned(t *testing.T) {
	require.Equal(t, map[string]string{
		"keyed":    "b0c03b251509a650aafd3392ff7b91a14238a297812cff50b648744b8e7a5007",
		"launcher": "337707937a4fd32aaab306f4ea6fb2ca296b66e7f326df0ee47f677e6031287b",
		"channel":  "5561cc61de2be6f5c4d01cb7c8fe79287b10e0f2cf8dd9e0ca61a730997e23b1",
		"unroll":   "b0a0c65821785f50e934f4ecb76940f866d9498edeb7395e6724310d7d260056",
		"referee":  "9057f83460c8f91242449b8f875342cd047455c45da53f8825b38a4a497ee3b3",
	}, map[string]string{
		"keyed":    V1.Keyed.Hash().String(),
		"launcher": V1.Launcher.Hash().String(),
		"channel":  V1.Channel.Hash().String(),
		"unroll":   V1.Unroll.Hash().String(),
		"referee":  V1.Referee.Hash().String(),
	})
}

func TestV2HashesArePinned(t *testing.T) {
	hashes := map[Kind]string{
		"keyed":      V2.Keyed.Hash().String(),
		"launcher":   V2.Launcher.Hash().String(),
		"dispatcher": V2.Dispatcher.Hash().String(),
	}
	for kind, program := range V2.Branches {
		hashes[kind] = program.Hash().String()
	}
	require.Equal(t, map[Kind]string{
		"keyed":      "b0c03b251509a650aafd3392ff7b91a14238a297812cff50b648744b8e7a5007",
		"accept":     "859d6d07568806b3b09f01922cf1182539a9068b6638f349b80cf83446aa7e5b",
		"agree":      "e6f762b770fb09c801746cca84a7e8237b617d2f00adf4a15b64b5bbbff83074",
		"break":      "699e90fd1247b821e0b4755b79ed7a4170cbfbdd702446443ea8e3b9f94b5143",
		"close":      "14a17a20d7a81f3c2f94226dcf6e61c18a45a8e83ad3939e20ec0e192bfa3e5b",
		"dispatcher": "6173514857b9a7c0edf0626da0272029297b7bf3af9daa3b9a4daecce2a318fc",
		"finish":     "3f2420a8fc780b37b6c2b7dce2eb1b2de89ba464cc7ad6114f6bc2bc207cb787",
		"launcher":   "6eebc801a85b7f78d1793fdc48064ded1147a068473e976cb362489a54ac6898",
		"move":       "05d01db0d41a942c66a7df187ec88314b1c43e84df33a53cd601e31add12c52c",
		"preempt":    "f519ab6740a90b7e81d4cedadd7e25ec7c8f5320807002209f90a6cb747f7567",
		"release":    "c212a28f25e9885b892370f060876a8f59d7b5220a9a2c7f686324fc96913f96",
		"slash":      "39c6f2398849956fef5967351b56b7e6b4fb9edb21450322f840a5345e048e8e",
		"timeout":    "444625fc93c52d11f03fd92cedb422b326ac4a1a968daacf333b54f7d8b2b944",
		"unroll":     "909e74281e966764c41795252aba9bd4b74f4a82db3cf7efab14cbc5cf4f8156",
	}, hashes)
}
