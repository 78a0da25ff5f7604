package bencodex

import (
	"bytes"
	"errors"
	"fmt"
	"math/big"
	"strconv"
	"unicode/utf8"
)

// MaxDigits bounds an integer, whose parsing takes more than linear time.
const MaxDigits = 1000

var errTruncated = errors.New("input ends inside a value")

// Decode parses exactly one value and refuses any form but the canonical one.
// The result shares no memory with data.
func Decode(data []byte) (any, error) {
	d := decoder{rest: data}
	value, err := d.readValue(0)
	if err == nil && len(d.rest) > 0 {
		err = errors.New("data after the value")
	}
	if err != nil {
		return nil, fmt.Errorf("bencodex: %w at byte %d", err, len(data)-len(d.rest))
	}
	return value, nil
}

type decoder struct{ rest []byte }

// consume skips the next byte if it equals mark.
func (d *decoder) consume(mark byte) bool {
	found := len(d.rest) > 0 && d.rest[0] == mark
	if found {
		d.rest = d.rest[1:]
	}
	return found
}

func (d *decoder) readValue(depth int) (any, error) {
	switch {
	case d.consume('u'):
		text, err := d.readString()
		if err == nil && !utf8.ValidString(text) {
			err = errNotUTF8
		}
		return text, err
	case d.consume('n'):
		return nil, nil
	case d.consume('t'):
		return true, nil
	case d.consume('f'):
		return false, nil
	case d.consume('i'):
		return d.readInteger()
	case d.consume('l'):
		return d.readList(depth)
	case d.consume('d'):
		return d.readDict(depth)
	}
	binary, err := d.readString()
	return Bytes(binary), err
}

// readDigits consumes a natural number without leading zeros, and the end byte
// after it.
func (d *decoder) readDigits(end byte) (string, error) {
	n := 0
	for n < len(d.rest) && '0' <= d.rest[n] && d.rest[n] <= '9' {
		n++
	}
	number := d.rest[:n]
	d.rest = d.rest[n:]
	switch {
	case len(d.rest) == 0:
		return "", errTruncated
	case n > MaxDigits:
		return "", fmt.Errorf("number has more than %d digits", MaxDigits)
	case n > 1 && bytes.HasPrefix(number, []byte("0")):
		return "", errors.New("number has a leading zero")
	case n == 0 || !d.consume(end):
		return "", fmt.Errorf("unexpected %q", d.rest[0])
	}
	return string(number), nil
}

func (d *decoder) readInteger() (*big.Int, error) {
	negative := d.consume('-')
	digits, err := d.readDigits('e')
	if err != nil {
		return nil, err
	}
	if negative {
		if digits == "0" {
			return nil, errors.New("negative zero")
		}
		digits = "-" + digits
	}
	n, _ := new(big.Int).SetString(digits, 10)
	return n, nil
}

func (d *decoder) readString() (string, error) {
	digits, err := d.readDigits(':')
	if err != nil {
		return "", err
	}
	size, err := strconv.Atoi(digits)
	if err != nil || size > len(d.rest) {
		return "", errTruncated
	}
	s := string(d.rest[:size])
	d.rest = d.rest[size:]
	return s, nil
}

func (d *decoder) readList(depth int) ([]any, error) {
	if depth == MaxDepth {
		return nil, errTooDeep
	}
	items := []any{}
	for !d.consume('e') {
		item, err := d.readValue(depth + 1)
		if err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	return items, nil
}

func (d *decoder) readDict(depth int) (Dict, error) {
	items, err := d.readList(depth)
	if err != nil {
		return nil, err
	}
	if len(items)%2 != 0 {
		return nil, fmt.Errorf("key without a value in a dictionary of %d items", len(items))
	}
	dict := make(Dict, len(items)/2)
	for i := 0; i < len(items); i += 2 {
		if !isKey(items[i]) {
			return nil, errKeyType
		}
		if i > 0 && compareKeys(items[i-2], items[i]) >= 0 {
			return nil, errors.New("keys repeated or out of order")
		}
		dict[items[i]] = items[i+1]
	}
	return dict, nil
}
