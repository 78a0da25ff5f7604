// Package formattest pins stored formats in tests. The CBOR and JSON decoders ignore unknown keys,
// so a changed key compiles, opens old data and reads the field as zero.
//
// A pin is a text file of "name = value" lines. [Compare] requires every pinned line and allows
// additional ones, so adding a field needs no update. After renaming a Go field or type, replace
// the name in the pins.
package formattest

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"
)

// An Encoding is the struct tag that an encoder reads.
type Encoding string

// The CBOR encoder falls back to a json tag, which is not accepted as explicit: that key belongs to an API.
const (
	CBOR Encoding = "cbor"
	JSON Encoding = "json"
)

// A Listing maps names to values. It holds either stored keys or decoded values.
type Listing map[string]string

const separator = " = "

// String formats the listing as a pin, sorted by name.
func (l Listing) String() string {
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(l)) {
		text.WriteString(name + separator + l[name] + "\n")
	}
	return text.String()
}

// Compare returns an error for each line of pin that actual lacks or contradicts.
func Compare(pin string, actual Listing) error {
	if strings.TrimSpace(pin) == "" {
		return errors.New("the pin is empty")
	}
	var mismatches []error
	for line := range strings.Lines(strings.TrimSpace(pin)) {
		name, expected, _ := strings.Cut(strings.TrimSpace(line), separator)
		if value, found := actual[name]; !found || value != expected {
			mismatches = append(mismatches, fmt.Errorf("%s: expected %s, got %s", name, expected, cmp.Or(value, "none")))
		}
	}
	return errors.Join(mismatches...)
}

// AddKeys lists the key of every stored field reachable from root, as "package.Type.Field". The key
// of a field in a CBOR array is its index. It returns an error for each field with no explicit key.
func (l Listing) AddKeys(encoding Encoding, root reflect.Type) error {
	return l.addKeys(encoding, root, map[reflect.Type]bool{})
}

func (l Listing) addKeys(encoding Encoding, t reflect.Type, visited map[reflect.Type]bool) error {
	if visited[t] {
		return nil
	}
	visited[t] = true
	switch t.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Array, reflect.Map:
		return l.addKeys(encoding, t.Elem(), visited)
	case reflect.Struct:
		var failures []error
		for index, field := range listStoredFields(encoding, t) {
			name := t.String() + "." + field.Name
			key, options, _ := strings.Cut(field.Tag.Get(string(encoding)), ",")
			switch {
			case encoding == CBOR && isCBORArray(t):
				l[name] = fmt.Sprint("index ", index)
			case key != "" && strings.Contains(options, "keyasint"):
				l[name] = key
			case key != "":
				l[name] = fmt.Sprintf("%q", key)
			case !field.Anonymous: // an embedded struct's fields are stored in its parent
				failures = append(failures, fmt.Errorf("stored field %s has no explicit %s key", name, encoding))
			}
			failures = append(failures, l.addKeys(encoding, field.Type, visited))
		}
		return errors.Join(failures...)
	}
	return nil
}

// CheckKeys compares the keys reachable from T with pin, and requires all of them to be explicit.
func CheckKeys[T any](encoding Encoding, pin string) error {
	keys := Listing{}
	err := keys.AddKeys(encoding, reflect.TypeFor[T]())
	return errors.Join(err, Compare(pin, keys))
}

// AddValues lists every non-zero stored value reachable from v, by its Go path below name.
// v may come from an unexported field, unless it contains a time.Time.
func (l Listing) AddValues(encoding Encoding, name string, v reflect.Value) {
	if v.IsZero() {
		return
	}
	switch kind := v.Kind(); {
	case isScalar(v.Type()):
		l[name] = formatScalar(v)
	case kind == reflect.Pointer:
		l.AddValues(encoding, name, v.Elem())
	case kind == reflect.Struct:
		for _, field := range listStoredFields(encoding, v.Type()) {
			l.AddValues(encoding, name+"."+field.Name, v.FieldByIndex(field.Index))
		}
	case kind == reflect.Map:
		for key, element := range v.Seq2() {
			l.AddValues(encoding, name+"["+formatScalar(key)+"]", element)
		}
	default:
		for i := range v.Len() {
			l.AddValues(encoding, fmt.Sprintf("%s[%d]", name, i), v.Index(i))
		}
	}
}

func isScalar(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Slice, reflect.Array:
		return t.Elem().Kind() == reflect.Uint8
	case reflect.Struct:
		return t == reflect.TypeFor[time.Time]()
	}
	return t.Kind() != reflect.Pointer && t.Kind() != reflect.Map
}

// formatScalar ignores String methods, which may change while the stored value does not.
func formatScalar(v reflect.Value) string {
	switch kind := v.Kind(); {
	case kind == reflect.Struct:
		return v.Interface().(time.Time).UTC().Format(time.RFC3339Nano)
	case kind == reflect.Slice || kind == reflect.Array:
		data := make([]byte, v.Len())
		for i := range data {
			data[i] = byte(v.Index(i).Uint())
		}
		return fmt.Sprintf("sha256:%.6x", sha256.Sum256(data))
	case kind == reflect.String:
		return fmt.Sprintf("%q", v.String())
	case v.CanInt():
		return fmt.Sprint(v.Int())
	case v.CanUint():
		return fmt.Sprint(v.Uint())
	case v.CanFloat():
		return fmt.Sprint(v.Float())
	}
	return fmt.Sprint(v.Bool())
}

func listStoredFields(encoding Encoding, t reflect.Type) (fields []reflect.StructField) {
	for field := range t.Fields() {
		if (field.IsExported() || field.Anonymous) && field.Tag.Get(string(encoding)) != "-" {
			fields = append(fields, field)
		}
	}
	return fields
}

func isCBORArray(t reflect.Type) bool {
	marker, found := t.FieldByName("_")
	return found && strings.Contains(marker.Tag.Get(string(CBOR)), "toarray")
}
