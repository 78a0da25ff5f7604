// Package bencodex reads and writes canonical Bencodex: bencode with null,
// booleans and Unicode text added.
//
// A value is nil, a bool, a *big.Int, a string (text), Bytes, a []any or a Dict.
package bencodex

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math/big"
	"slices"
	"strconv"
	"unicode/utf8"
)

// Bytes is a binary string. It is immutable so that it can be a key.
type Bytes string

// Dict is a dictionary whose keys are strings or Bytes.
type Dict map[any]any

// MaxDepth is how deeply lists and dictionaries may nest.
const MaxDepth = 32

var (
	errTooDeep = fmt.Errorf("nested more than %d deep", MaxDepth)
	errNotUTF8 = errors.New("text is not UTF-8")
	errKeyType = errors.New("key is neither text nor bytes")
)

// Encode returns the one valid encoding of value.
func Encode(value any) ([]byte, error) {
	out, err := appendValue(nil, value, 0)
	if err != nil {
		return nil, fmt.Errorf("bencodex: %w", err)
	}
	return out, nil
}

func appendValue(out []byte, value any, depth int) ([]byte, error) {
	switch v := value.(type) {
	case nil:
		return append(out, 'n'), nil
	case bool:
		return append(out, strconv.FormatBool(v)[0]), nil
	case *big.Int:
		return append(v.Append(append(out, 'i'), 10), 'e'), nil
	case Bytes:
		return appendString(out, string(v)), nil
	case string:
		if !utf8.ValidString(v) {
			return nil, errNotUTF8
		}
		return appendString(append(out, 'u'), v), nil
	case []any:
		return appendItems(append(out, 'l'), v, depth)
	case Dict:
		items := make([]any, 0, 2*len(v))
		for _, key := range slices.SortedFunc(maps.Keys(v), compareKeys) {
			if !isKey(key) {
				return nil, errKeyType
			}
			items = append(items, key, v[key])
		}
		return appendItems(append(out, 'd'), items, depth)
	}
	return nil, fmt.Errorf("cannot encode a %T", value)
}

func appendString(out []byte, s string) []byte {
	out = strconv.AppendInt(out, int64(len(s)), 10)
	return append(append(out, ':'), s...)
}

func appendItems(out []byte, items []any, depth int) (_ []byte, err error) {
	if depth == MaxDepth {
		return nil, errTooDeep
	}
	for _, item := range items {
		if out, err = appendValue(out, item, depth+1); err != nil {
			return nil, err
		}
	}
	return append(out, 'e'), nil
}

func isKey(value any) bool {
	switch value.(type) {
	case string, Bytes:
		return true
	}
	return false
}

// compareKeys puts binary keys before text keys, each kind in byte order.
func compareKeys(a, b any) int {
	rank := func(key any) (int, string) {
		if binary, ok := key.(Bytes); ok {
			return 0, string(binary)
		}
		text, _ := key.(string)
		return 1, text
	}
	kindA, keyA := rank(a)
	kindB, keyB := rank(b)
	return cmp.Or(cmp.Compare(kindA, kindB), cmp.Compare(keyA, keyB))
}
