package cli

import (
	"errors"
	"fmt"
	"os"
	"reflect"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/alecthomas/kong"
)

// Mappers replaces kong's decoders of flag values, which read "010" as octal, replace the bytes of
// a path that are not UTF-8, and match an enum only in its exact case.
func Mappers() kong.Option {
	options := []kong.Option{
		kong.KindMapper(reflect.String, newMapper(decodeString)),
		kong.TypeMapper(reflect.TypeFor[time.Duration](), newMapper(decodeDuration)),
		kong.NamedMapper("path", newMapper(decodePath)),
		kong.NamedMapper("existingfile", newMapper(decodeExistingPath)),
		kong.NamedMapper("existingdir", newMapper(decodeExistingPath)),
	}
	for kind := reflect.Int; kind <= reflect.Uint64; kind++ {
		options = append(options, kong.KindMapper(kind, newMapper(decodeInteger)))
	}
	return kong.OptionFunc(func(parser *kong.Kong) error {
		for _, option := range options {
			if err := option.Apply(parser); err != nil {
				return err
			}
		}
		return nil
	})
}

// newMapper returns a mapper that passes the next argument to decode byte for byte.
func newMapper(decode func(text string, flag *kong.Value, target reflect.Value) error) kong.MapperFunc {
	return func(ctx *kong.DecodeContext, target reflect.Value) error {
		token, err := ctx.Scan.PopValue("a")
		if err != nil {
			return err
		}
		return decode(token.String(), ctx.Value, target)
	}
}

func decodeString(text string, flag *kong.Value, target reflect.Value) error {
	if !utf8.ValidString(text) {
		return errors.New("the value is not valid UTF-8: check the terminal's encoding") // the value may hold a key
	}
	if flag.Enum != "" {
		text = MatchChoice(text, flag.EnumSlice())
	}
	target.SetString(text)
	return nil
}

func decodeDuration(text string, _ *kong.Value, target reflect.Value) error {
	duration, err := time.ParseDuration(strings.ToLower(strings.TrimSpace(text)))
	if err != nil {
		return fmt.Errorf("expected a duration such as 90s, 5m or 1h30m, not %.40q", text)
	}
	target.SetInt(int64(duration))
	return nil
}

func decodePath(text string, _ *kong.Value, target reflect.Value) error {
	target.SetString(kong.ExpandPath(text))
	return nil
}

func decodeExistingPath(text string, flag *kong.Value, target reflect.Value) error {
	path := kong.ExpandPath(text)
	info, err := os.Stat(path)
	switch expectsDir := flag.Tag.Type == "existingdir"; {
	case err != nil:
		return err
	case expectsDir && !info.IsDir():
		return fmt.Errorf("%q is not a directory", path)
	case !expectsDir && info.IsDir():
		return fmt.Errorf("%q is a directory, expected a file", path)
	}
	target.SetString(path)
	return nil
}

func decodeInteger(text string, _ *kong.Value, target reflect.Value) error {
	digits, err := NormalizeInteger(text)
	if err != nil {
		return err
	}
	bits := target.Type().Bits()
	if target.CanUint() {
		value, err := strconv.ParseUint(digits, 10, bits)
		if err != nil {
			return fmt.Errorf("%.40s is outside the range 0 to %d", digits, ^uint64(0)>>(64-bits))
		}
		target.SetUint(value)
		return nil
	}
	value, err := strconv.ParseInt(digits, 10, bits)
	if err != nil {
		return fmt.Errorf("%.40s is outside the range of a %d-bit integer", digits, bits)
	}
	target.SetInt(value)
	return nil
}
