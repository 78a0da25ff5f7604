// Package recoverykey is the text form of a recovery key, and the derivation of seeds from it. A
// player's keyring and a watchtower's wallet share it, so either key restores with playd.
package recoverykey

import (
	"crypto/hkdf"
	"crypto/sha256"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/btcsuite/btcd/btcutil/bech32"
)

// The HKDF salt, and the label of the built-in wallet's seed. Changing one loses the money of every
// existing key.
const (
	derivationSalt  = "hotpotato recovery key"
	WalletSeedLabel = "wallet seed"
)

const (
	keyPrefix = "hpkey"
	// keyLength counts the prefix, the bech32 separator, 52 data characters and 6 of checksum.
	keyLength      = len(keyPrefix) + 1 + 52 + 6
	bech32Alphabet = "qpzry9x8gf2tvdw0s3jn54khce6mua7l"

	// GroupSeparator joins the groups of a formatted key. The first group is the prefix.
	GroupSeparator = "-"
	groupLength    = 6

	// minPhraseWordCount allows for a 12-word phrase with one word missing.
	minPhraseWordCount = 11
)

// The errors of [Parse]. It may wrap them to add a length or a position.
var (
	ErrMnemonicPhrase = errors.New("that looks like the word phrase of a Chia wallet. This is not a Chia wallet: " +
		"never type a phrase here. A recovery key starts with " + keyPrefix + "1")
	ErrChiaAddress = errors.New("that is a Chia address, not a recovery key, which starts with " + keyPrefix + "1")
	ErrWrongPrefix = errors.New("a recovery key starts with " + keyPrefix + "1")
	ErrWrongLength = errors.New("the recovery key has the wrong length")
	ErrTypo        = errors.New("the recovery key has a typo")
)

// DeriveSeed returns the seed of secret that has this label.
func DeriveSeed(secret [32]byte, label string) [32]byte {
	seed, err := hkdf.Key(sha256.New, secret[:], []byte(derivationSalt), label, len(secret))
	if err != nil {
		panic(err) // the lengths are constant and valid
	}
	return [32]byte(seed)
}

// Format returns secret in bech32m, in groups joined by [GroupSeparator].
func Format(secret [32]byte) string { return strings.Join(splitGroups(secret), GroupSeparator) }

func splitGroups(secret [32]byte) (groups []string) {
	// Neither call can fail: the widths are valid, and the digits come from the first.
	digits, _ := bech32.ConvertBits(secret[:], 8, 5, true)
	text, _ := bech32.EncodeM(keyPrefix, digits)
	for group := range slices.Chunk([]byte(text), groupLength) {
		groups = append(groups, string(group))
	}
	return groups
}

// MatchesGroup reports whether text is the group of secret with this number, counted from 1. It
// accepts the same variations as [Parse].
func MatchesGroup(secret [32]byte, number int, text string) bool {
	groups := splitGroups(secret)
	return number >= 1 && number <= len(groups) && groups[number-1] == normalizeKeyText(text)
}

// Parse reads a key in either case. It ignores white space, punctuation and invisible characters.
func Parse(text string) ([32]byte, error) {
	normalized := normalizeKeyText(text)
	data, hasPrefix := strings.CutPrefix(normalized, keyPrefix+"1")
	switch {
	case hasPrefix:
	case strings.HasPrefix(normalized, "xch1"), strings.HasPrefix(normalized, "txch1"):
		return [32]byte{}, ErrChiaAddress
	case isMnemonicPhrase(text):
		return [32]byte{}, ErrMnemonicPhrase
	default:
		return [32]byte{}, ErrWrongPrefix
	}
	if index := strings.IndexFunc(data, func(r rune) bool { return !strings.ContainsRune(bech32Alphabet, r) }); index >= 0 {
		return [32]byte{}, fmt.Errorf("%w in group %d: after %s1 it has only letters and digits, and never 1, b, i or o",
			ErrTypo, index/groupLength+2, keyPrefix)
	}
	if len(normalized) != keyLength {
		return [32]byte{}, fmt.Errorf("%w: %d letters and digits, expected %d", ErrWrongLength, len(normalized), keyLength)
	}
	// The library's errors quote the checksum, so they are not wrapped.
	_, digits, version, err := bech32.DecodeGeneric(normalized)
	if err == nil && version == bech32.VersionM {
		if secret, err := bech32.ConvertBits(digits, 5, 8, false); err == nil {
			return [32]byte(secret), nil
		}
	}
	return [32]byte{}, fmt.Errorf("%w: its checksum does not match", ErrTypo)
}

// IsIncomplete reports whether text starts like a key and is shorter than one.
func IsIncomplete(text string) bool {
	normalized := normalizeKeyText(text)
	return strings.HasPrefix(normalized, keyPrefix) && len(normalized) < keyLength
}

func normalizeKeyText(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.White_Space, unicode.Dash, unicode.Punct, unicode.Cf) {
			return -1
		}
		return unicode.ToLower(r)
	}, text)
}

// phraseWordPattern matches a word of a BIP 39 phrase, but not letters that adjoin a digit.
var phraseWordPattern = regexp.MustCompile(`\b[A-Za-z]{3,8}\b`)

func isMnemonicPhrase(text string) bool {
	return len(phraseWordPattern.FindAllStringIndex(text, minPhraseWordCount)) == minPhraseWordCount
}
