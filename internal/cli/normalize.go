package cli

import (
	"fmt"
	"regexp"
	"strings"
)

var (
	integerPattern   = regexp.MustCompile(`^[-+]?(?:\d+|[1-9]\d{0,2}(?:[ ,_]\d{3})+)$`)
	integerStripper  = strings.NewReplacer(" ", "", ",", "", "_", "", "+", "")
	wordJoinStripper = strings.NewReplacer("-", "", "_", "")
)

// NormalizeInteger returns the decimal integer in text as strconv reads it in base 10. Spaces, commas
// or underscores may separate groups of three digits.
func NormalizeInteger(text string) (string, error) {
	number := strings.Join(strings.Fields(text), " ")
	if !integerPattern.MatchString(number) {
		return "", fmt.Errorf("expected a decimal integer such as 1000 or 1,000, not %.40q", text)
	}
	return integerStripper.Replace(number), nil
}

// MatchChoice returns the element of choices that equals text apart from case, spaces, hyphens and
// underscores. If there is none it returns text.
func MatchChoice[T ~string](text string, choices []T) T {
	for _, choice := range choices {
		if strings.EqualFold(stripWordJoins(text), stripWordJoins(string(choice))) {
			return choice
		}
	}
	return T(text)
}

func stripWordJoins(text string) string {
	return wordJoinStripper.Replace(strings.Join(strings.Fields(text), ""))
}
