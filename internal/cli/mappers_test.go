package cli

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"github.com/alecthomas/kong"
	"github.com/stretchr/testify/require"
)

type testFlags struct {
	Hands   int
	Port    uint16 `env:"CLI_TEST_PORT"`
	Seed    *uint64
	Timeout time.Duration
	Format  string  `enum:"json,csv" default:"json"`
	Wallet  *string `enum:"practice,chia"`
	Alias   string
	Data    string `type:"path"`
	Dir     string `type:"existingdir"`
	File    string `type:"existingfile"`
}

func parseFlags(arguments ...string) (flags testFlags, err error) {
	_, err = kong.Must(&flags, Mappers()).Parse(arguments)
	return flags, err
}

func TestIntegersAreDecimalAndMayBeGrouped(t *testing.T) {
	for text, expected := range map[string]int{
		"010": 10, "09": 9, "0": 0, " +7 ": 7, "1_000": 1000, "1,000": 1000, "12 345": 12345, "1\u202f000": 1000,
	} {
		t.Setenv("CLI_TEST_PORT", text)
		flags, err := parseFlags("--hands", text, "--seed="+text)
		require.NoError(t, err, text)
		require.Equal(t, []int{expected, expected, expected}, []int{flags.Hands, int(flags.Port), int(*flags.Seed)}, text)
	}
}

func TestEnumsAndDurationsIgnoreCaseAndOtherTextKeepsIt(t *testing.T) {
	flags, err := parseFlags("--format", "CSV", "--wallet", " Chia ", "--timeout", " 1H30M", "--alias", "CSV")
	require.NoError(t, err)
	require.Equal(t, testFlags{Format: "csv", Wallet: new("chia"), Timeout: 90 * time.Minute, Alias: "CSV"}, flags)
}

func TestPathsKeepBytesThatAreNotUTF8(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("file names must be Unicode on this system")
	}
	dir := filepath.Join(t.TempDir(), "caf\xe9")
	file := filepath.Join(dir, "cl\xe9.pem")
	require.NoError(t, os.Mkdir(dir, 0o700))
	require.NoError(t, os.WriteFile(file, nil, 0o600))
	flags, err := parseFlags("--data="+dir, "--dir", dir, "--file", file)
	require.NoError(t, err)
	require.Equal(t, []string{dir, dir, file}, []string{flags.Data, flags.Dir, flags.File})
}

func TestInvalidValuesNameTheFlagAndCause(t *testing.T) {
	for argument, expected := range map[string]string{
		"--hands=0x10":                 `--hands: expected a decimal integer such as 1000 or 1,000, not "0x10"`,
		"--hands=1.000":                "expected a decimal integer",
		"--hands=1,5":                  "expected a decimal integer",
		"--hands=1 0":                  "expected a decimal integer",
		"--hands=99999999999999999999": "outside the range",
		"--hands":                      "--hands: expected a value",
		"--port=65,536":                "--port: 65536 is outside the range 0 to 65535",
		"--port=-1":                    "--port: -1 is outside the range 0 to 65535",
		"--timeout=5":                  `--timeout: expected a duration such as 90s, 5m or 1h30m, not "5"`,
		"--format=XML":                 `--format must be one of "json","csv" but got "XML"`,
		"--alias=Ren\xe9":              "--alias: the value is not valid UTF-8",
		"--dir=cli.go":                 "is not a directory",
		"--file=.":                     "is a directory",
		"--file=missing.pem":           "missing.pem",
	} {
		_, err := parseFlags(argument)
		require.ErrorContains(t, err, expected, argument)
	}
}

func FuzzNormalizeInteger(f *testing.F) {
	for _, seed := range []string{"010", "-1,000", "+1_000 000", "1,00"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if digits, err := NormalizeInteger(text); err == nil {
			require.Regexp(t, `^-?\d+$`, digits)
		}
	})
}
