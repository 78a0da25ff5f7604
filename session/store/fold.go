package store

import (
	"database/sql/driver"
	"strings"

	"golang.org/x/text/unicode/norm"
	"modernc.org/sqlite"
)

// Aliases are stored in the Unicode form that the peer sent, so queries fold them with fold_text.
func init() {
	sqlite.MustRegisterDeterministicScalarFunction("fold_text", 1, func(_ *sqlite.FunctionContext, arguments []driver.Value) (driver.Value, error) {
		text, _ := arguments[0].(string)
		return foldText(text), nil
	})
}

// foldText returns text in the form that a search compares: composed (NFC), in lower case.
func foldText(text string) string { return strings.ToLower(norm.NFC.String(text)) }
