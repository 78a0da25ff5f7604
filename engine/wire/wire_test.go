package wire

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"hotpotato/engine/chia"
	"hotpotato/engine/referee"
	"hotpotato/engine/statekey"
)

const protocolName = "hotpotato/1"

var (
	hello = Hello{
		Protocol: protocolName, Network: chia.Hash{1}, Side: 1,
		Terms:    Terms{Stakes: [2]chia.Mojos{1000, 1 << 63}, ChannelTimeout: 15, UnrollTimeout: 192},
		SpendKey: chia.PublicKey{2}, StateKey: statekey.Public{3}, FrameKey: [32]byte{4}, Payout: chia.Hash{5}, Nonce: [16]byte{6},
	}
	coin    = chia.Coin{Parent: chia.Hash{1}, PuzzleHash: chia.Hash{2}, Amount: 3}
	payment = chia.SpendBundle{Spends: []chia.CoinSpend{{Coin: coin, Puzzle: []byte{1}, Solution: []byte{0x80}}}, Signature: chia.Signature{4}}

	messages = []Message{
		{Start: &statekey.Signature{1}},
		{Ready: true},
		{Contribution: &FundingContribution{Coin: coin, Signature: chia.Signature{5}}},
		{Contribution: &FundingContribution{Coin: coin, Fee: 1, Expiry: 2, Signature: chia.Signature{5}, Payment: &payment}},
		{Abort: true},
		{Batch: &Batch{Actions: []Action{}}},
		{Batch: &Batch{Signature: statekey.Signature{1}, Actions: []Action{
			{Type: Propose, Terms: &referee.Terms{Game: "calpoker", Stake: 100, Unit: 10, ProposerFirst: true, Timeout: 15}},
			{Type: Accept, ID: 1},
			{Type: Cancel, ID: 3, Reason: TimeoutTooShort, MinTimeoutBlocks: 192},
			{Type: Move, ID: 1, Move: &referee.Move{Data: []byte{0}, Share: 200}},
			{Type: Move, ID: 5, Move: &referee.Move{Data: []byte{}}},
			{Type: Settle, ID: 1},
		}}},
		{PotatoRequest: true},
		{Reveal: &Reveal{Game: 1, Data: []byte("seed")}},
		{Close: &chia.Signature{}},
	}
)

func fromHex(t *testing.T, text string) []byte {
	data, err := hex.DecodeString(strings.ReplaceAll(text, " ", ""))
	require.NoError(t, err)
	return data
}

func TestMessagesRoundTrip(t *testing.T) {
	for _, message := range messages {
		got, err := Decode(message.Encode())
		require.NoError(t, err)
		require.Equal(t, message, got)
	}
	got, err := DecodeHello(hello.Encode(), protocolName)
	require.NoError(t, err)
	require.Equal(t, hello, got)
}

func TestNilIsWrittenAsEmpty(t *testing.T) {
	got, err := Decode(Message{Reveal: &Reveal{}}.Encode())
	require.NoError(t, err)
	require.Equal(t, &Reveal{Data: []byte{}}, got.Reveal)
}

// Different bytes are a different protocol.
func TestLayoutIsPinned(t *testing.T) {
	all := hello.Encode()
	for _, message := range messages {
		all = append(all, message.Encode()...)
	}
	require.Equal(t, "hotpotato/1 462ae3add52470516e7a76472d6b8c9d2adad2cf7caf65179235bbc1f05b2bc0", fmt.Sprintf("%s %x", protocolName, sha256.Sum256(all)))
}

// resizeField returns data with each byte string of this size made a byte shorter, and a byte longer.
func resizeField(data []byte, size int) (changed [][]byte) {
	head := encode(make([]byte, size))
	head = head[:len(head)-size]
	for at := range data {
		if bytes.HasPrefix(data[at:], head) && at+len(head)+size <= len(data) {
			value, rest := data[at+len(head):][:size], data[at+len(head)+size:]
			for _, other := range [][]byte{value[:size-1], slices.Concat(value, []byte{0})} {
				changed = append(changed, slices.Concat(data[:at], encode(other), rest))
			}
		}
	}
	return changed
}

func TestKeysHashesAndSignaturesHaveOneLength(t *testing.T) {
	var hellos, others [][]byte
	for _, size := range []int{16, 32, 33, 48, 64, 96} {
		hellos = append(hellos, resizeField(hello.Encode(), size)...)
		for _, message := range messages {
			others = append(others, resizeField(message.Encode(), size)...)
		}
	}
	require.Len(t, hellos, 2*6)
	require.Len(t, others, 2*13)
	for _, data := range hellos {
		_, err := DecodeHello(data, protocolName)
		require.ErrorContains(t, err, "wrong length", "%x", data)
	}
	for _, data := range others {
		_, err := Decode(data)
		require.ErrorContains(t, err, "wrong length", "%x", data)
	}
}

func TestOtherFormsAreRefused(t *testing.T) {
	const malformed, outOfPlace = "malformed", "not canonical"
	_, err := Decode(fromHex(t, "a1 07 82 01 41ff"))
	require.NoError(t, err, "the reveal that the cases vary")
	for name, c := range map[string]struct{ hex, expected string }{
		"nothing":             {"", malformed},
		"cut short":           {"a1 07 82 01 42ff", malformed},
		"a byte after":        {"a1 07 82 01 41ff 00", malformed},
		"a list":              {"80", malformed},
		"a negative id":       {"a1 07 82 20 41ff", malformed},
		"a third item":        {"a1 07 83 01 41ff 00", malformed},
		"a length of 2^63":    {"a1 07 82 01 5b8000000000000000", malformed},
		"a billion actions":   {"a1 05 82 9a40000000", malformed},
		"deep nesting":        {"a1 09" + strings.Repeat("81", 10_000) + "00", malformed},
		"null":                {"f6", outOfPlace},
		"null for bytes":      {"a1 07 82 01 f6", outOfPlace},
		"numbers for bytes":   {"a1 07 82 01 8101", outOfPlace},
		"a padded number":     {"a1 07 82 1801 41ff", outOfPlace},
		"a padded length":     {"a1 07 82 01 5801ff", outOfPlace},
		"an open-ended map":   {"bf 07 82 01 41ff ff", outOfPlace},
		"a tag":               {"d9d9f7 a1 07 82 01 41ff", outOfPlace},
		"an unknown field":    {"a2 02f5 09f5", outOfPlace},
		"a repeated field":    {"a2 02f5 02f5", outOfPlace},
		"a field set false":   {"a2 02f5 04f4", outOfPlace},
		"fields out of order": {"a2 04f5 02f5", outOfPlace},
		"no part":             {"a0", "0 parts"},
		"two parts":           {"a2 02f5 04f5", "2 parts"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := Decode(fromHex(t, c.hex))
			require.ErrorContains(t, err, c.expected)
		})
	}
}

func TestSizeLimit(t *testing.T) {
	ofSize := func(size int) []byte { return Message{Reveal: &Reveal{Data: make([]byte, size-9)}}.Encode() }
	require.Len(t, ofSize(MaxSize), MaxSize)
	_, err := Decode(ofSize(MaxSize))
	require.NoError(t, err)
	_, err = Decode(ofSize(MaxSize + 1))
	require.ErrorContains(t, err, "over the limit")
}

func TestAnotherProtocolIsNamed(t *testing.T) {
	later := hello
	later.Protocol = "hotpotato/2"
	for _, data := range [][]byte{later.Encode(), encode(map[int]any{1: later.Protocol, 2: "a new layout", 40: []int{1}})} {
		_, err := DecodeHello(data, protocolName)
		require.EqualError(t, err, `protocol is "hotpotato/2", expected "hotpotato/1"`)
	}

	later.Protocol = strings.Repeat("\x1b\n", 1000)
	_, err := DecodeHello(later.Encode(), protocolName)
	require.Less(t, len(err.Error()), 200)
	require.False(t, strings.ContainsAny(err.Error(), "\x1b\n"))
}

func TestHellosAndMessagesAreNotConfused(t *testing.T) {
	_, err := Decode(hello.Encode())
	require.Error(t, err)
	for _, message := range messages {
		_, err := DecodeHello(message.Encode(), protocolName)
		require.Error(t, err)
		require.NotContains(t, err.Error(), "protocol is")
	}
}

// Each value has one form, so that both sides hash the same bytes.
func FuzzDecode(f *testing.F) {
	extended := hello
	extended.TowerKey, extended.Games, extended.Features = hello.SpendKey, []Game{{Name: "snap"}}, []string{"a"}
	f.Add(hello.Encode())
	f.Add(extended.Encode())
	for _, message := range messages {
		f.Add(message.Encode())
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		message, messageErr := Decode(data)
		if messageErr == nil {
			require.Equal(t, data, message.Encode())
			require.NotZero(t, message)
		}
		if got, err := DecodeHello(data, protocolName); err == nil {
			require.Error(t, messageErr)
			require.Equal(t, data, got.Encode())
			require.Equal(t, protocolName, got.Protocol)
		}
	})
}
