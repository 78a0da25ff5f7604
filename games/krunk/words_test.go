package krunk

import (
	"bytes"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"hotpotato/engine/clvm"
	"hotpotato/engine/referee"
	"hotpotato/games/gametest"
)

func root(list *WordList) clvm.Hash { return list.tree()[len(list.tree())-1][0] }

var sourcesByVersion = map[referee.Version]struct {
	validator string
	slurs     []string
}{
	referee.V1: {"krunk.clsp", []string{"words/slurs.txt"}},
	referee.V2: {"krunk_v2.clsp", []string{"words/slurs.txt", "words/v2/slurs.txt"}},
}

// Other lists are a different protocol.
func TestListsArePinnedByTheValidator(t *testing.T) {
	gametest.RunVersions(t, func(t *testing.T, version referee.Version) {
		source, err := os.ReadFile(sourcesByVersion[version].validator)
		require.NoError(t, err)
		lists := SelectWordLists(version)
		for name, list := range map[string]*WordList{"SECRETS": lists.Secrets, "GUESSES": lists.Guesses} {
			constant := "(defconstant " + name + " 0x" + root(list).String() + ")"
			if !bytes.Contains(source, []byte(constant)) {
				t.Errorf("%s needs %s", sourcesByVersion[version].validator, constant)
			}
		}
	})
}

func TestListsAreSortedWordsWithoutNumeralsOrSlurs(t *testing.T) {
	gametest.RunVersions(t, func(t *testing.T, version referee.Version) {
		banned := "xviii clxvi"
		for _, path := range sourcesByVersion[version].slurs {
			text, err := os.ReadFile(path)
			require.NoError(t, err)
			_, slurs, _ := strings.Cut(string(text), "\n")
			banned += " " + slurs
		}
		lists := SelectWordLists(version)
		for _, list := range []*WordList{lists.Secrets, lists.Guesses} {
			words := strings.Fields(list.lines)
			require.True(t, slices.IsSorted(words))
			require.Len(t, slices.Compact(words), list.size())
			for _, word := range words {
				_, err := lists.Guesses.Parse(word)
				require.NoError(t, err, "every secret can be guessed")
			}
			for word := range strings.FieldsSeq(banned) {
				_, err := list.Parse(word)
				require.ErrorContains(t, err, "is not on the")
			}
		}
	})
}

// Each word is accepted by the actions and the validator of exactly one version.
func TestAHandUsesTheListsOfItsVersion(t *testing.T) {
	gametest.RunVersions(t, func(t *testing.T, version referee.Version) {
		for acceptedBy, secrets := range map[referee.Version]string{referee.V1: "DDING IOCTL CONTD XREFS FUCKS", referee.V2: "PESTO RETRO RAMEN"} {
			for secret := range strings.FieldsSeq(secrets) {
				_, err := Game{}.ApplyAction(referee.GameState{Version: version, Seat: picker}, Pick(secret))
				require.Equal(t, version == acceptedBy, err == nil, secret)
				l := playGuesses(t, version, secret, misses...)
				require.Equal(t, version != acceptedBy, l.isSlashable(l.opening(), 0), secret)
			}
		}
		for guess := range strings.FieldsSeq("MELEE CYBER SAUTE VOILA FIBRE SOARE ROATE") {
			_, err := Game{}.ApplyAction(referee.GameState{Version: version, Seat: guesser}, Guess(guess))
			require.Equal(t, version == referee.V2, err == nil, guess)
			require.Equal(t, version != referee.V2, playGuesses(t, version, "CRANE").isSlashable([]byte(guess), 0), guess)
		}
	})
}

func TestGapsHoldEverythingButTheWords(t *testing.T) {
	gametest.RunVersions(t, func(t *testing.T, version referee.Version) {
		number := func(five []byte) int64 { return clvm.DecodeInt(slices.Concat([]byte{0}, five)).Int64() }
		lists := SelectWordLists(version)
		for _, list := range []*WordList{lists.Secrets, lists.Guesses} {
			var next int64
			for i := range list.size() + 1 {
				gap, end := list.gapBefore(i), int64(1)<<40
				if i < list.size() {
					end = number([]byte(list.word(i)))
				}
				require.Equal(t, [2]int64{next, end - 1}, [2]int64{number(gap[:WordSize]), number(gap[WordSize:])})
				next = end + 1
			}
		}
	})
}

func TestParsingIgnoresCaseAndSpace(t *testing.T) {
	lists := SelectWordLists(referee.V2)
	for _, typed := range []string{"CRANE", "crane", " Crane\r\n"} {
		word, err := lists.Secrets.Parse(typed)
		require.NoError(t, err)
		require.Equal(t, "CRANE", word)
	}
	for _, typed := range []string{"", "cran", "cranes", "cr4ne", "café", "crâne", "ſlate", "ſlat", "cr ne", strings.Repeat("a", 1<<20)} {
		_, err := lists.Guesses.Parse(typed)
		require.Error(t, err)
		require.Less(t, len(err.Error()), 100)
	}
}
