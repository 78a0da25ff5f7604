package protocol

import (
	"cmp"
	"strconv"
	"strings"
)

// CompareNames returns -1, 0 or +1 as the version named a is older than, the same as or newer than the
// one named b. Either may be unknown to this program. ok is false if one is not a name of this protocol.
func CompareNames(a, b string) (order int, ok bool) {
	first, isFirstValid := parseNumber(a)
	second, isSecondValid := parseNumber(b)
	if !isFirstValid || !isSecondValid {
		return 0, false
	}
	return cmp.Compare(first, second), true
}

func parseNumber(name string) (number uint64, ok bool) {
	digits, hasPrefix := strings.CutPrefix(name, "hotpotato/")
	number, err := strconv.ParseUint(digits, 10, 32)
	return number, hasPrefix && err == nil
}
