package chia

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// Mojos is an amount of money in Chia's smallest unit.
type Mojos uint64

// Unit is a way to count money.
type Unit int

// One XCH is a trillion mojos.
const (
	Mojo Unit = iota
	XCH
)

// String returns the word that follows an amount in u.
func (u Unit) String() string {
	if u == XCH {
		return "XCH"
	}
	return "mojos"
}

func (u Unit) decimals() int {
	if u == XCH {
		return 12
	}
	return 0
}

// FormatIn writes m as a number of units, with digits grouped by spaces. ParseAmount reads it back.
func (m Mojos) FormatIn(unit Unit) string {
	digits := fmt.Sprintf("%0*d", unit.decimals()+1, uint64(m))
	point := len(digits) - unit.decimals()
	digits = digits[:point] + strings.TrimRight(digits[point:], "0")
	var text strings.Builder
	for i := range len(digits) {
		if i == point {
			text.WriteByte('.')
		} else if i > 0 && (i-point)%3 == 0 {
			text.WriteByte(' ')
		}
		text.WriteByte(digits[i])
	}
	return text.String()
}

const maxAmountLength = 100

var (
	amountPattern = regexp.MustCompile(`^([-−+]?) ?([0-9.,_ ]*[0-9][0-9.,_ ]*?) ?(\pL*)$`)
	unitWords     = map[string]Unit{"mojo": Mojo, "mojos": Mojo, "xch": XCH, "txch": XCH}

	// oneGroup could be thousands or a fraction. The notations are the ways to write any other
	// number; each captures the whole part and the fraction.
	oneGroup  = regexp.MustCompile(`^[1-9]\d{0,2}[.,]\d{3}$`)
	notations = []*regexp.Regexp{
		regexp.MustCompile(`^(\d*)(?:[.,](\d*))?$`),
		regexp.MustCompile(`^([1-9]\d{0,2}(?:,\d{3})+)(?:\.(\d*))?$`),
		regexp.MustCompile(`^([1-9]\d{0,2}(?:\.\d{3})+)(?:,(\d*))?$`),
	}
	separatorRemover = strings.NewReplacer(",", "", ".", "")

	// spacedNumber matches a number whose spaces all separate groups of three digits, counted
	// outwards from the decimal mark.
	spacedNumber = regexp.MustCompile(`^(?:\d*|[1-9]\d{0,2}(?: \d{3})+)(?:[.,](?:\d*|(?:\d{3} )+\d{1,3}))?$`)
)

// ParseAmount reads an amount as people type it. A number with no unit counts in bare.
func ParseAmount(text string, bare Unit) (Mojos, error) {
	if len(text) > maxAmountLength {
		return 0, errors.New("that is too long to be an amount")
	}
	parts := amountPattern.FindStringSubmatch(strings.Join(strings.Fields(text), " "))
	if parts == nil {
		return 0, fmt.Errorf("%q is not an amount: write it like 0.5 XCH or 1 000 mojos", text)
	}
	sign, number, word := parts[1], parts[2], parts[3]
	if sign != "" && sign != "+" {
		return 0, errors.New("an amount cannot be negative")
	}
	unit, known := unitWords[strings.ToLower(word)]
	if word == "" {
		unit = bare
	} else if !known {
		return 0, fmt.Errorf("%q is not a unit: use XCH or mojos", word)
	}
	spaced := strings.ReplaceAll(number, "_", " ")
	if strings.Contains(spaced, " ") && !spacedNumber.MatchString(spaced) {
		return 0, fmt.Errorf("%q has a misplaced space or underscore: they may only separate groups of three digits, as in 1 000 or 0.000 5", number)
	}
	return parseNumber(strings.ReplaceAll(spaced, " ", ""), unit)
}

func parseNumber(number string, unit Unit) (Mojos, error) {
	// A lone point in XCH is decimal, because that is how amounts are shown. A lone comma in mojos
	// separates thousands, because a mojo has no fractions.
	if oneGroup.MatchString(number) {
		switch hasComma := strings.Contains(number, ","); {
		case hasComma && unit == Mojo:
			number = separatorRemover.Replace(number)
		case hasComma || unit == Mojo:
			return 0, fmt.Errorf("%q could be read two ways: write thousands as %s, and a fraction of an XCH with a point",
				number, separatorRemover.Replace(number))
		}
	}
	for _, notation := range notations {
		parts := notation.FindStringSubmatch(number)
		if parts == nil {
			continue
		}
		whole, fraction := separatorRemover.Replace(parts[1]), strings.TrimRight(parts[2], "0")
		if len(fraction) > unit.decimals() {
			return 0, fmt.Errorf("%s %s is finer than a mojo, the smallest amount", number, unit)
		}
		mojos, err := strconv.ParseUint("0"+whole+fraction+strings.Repeat("0", unit.decimals()-len(fraction)), 10, 64)
		if err != nil {
			return 0, fmt.Errorf("%s %s is too large", number, unit)
		}
		return Mojos(mojos), nil
	}
	return 0, fmt.Errorf("%q has a point or comma out of place", number)
}
