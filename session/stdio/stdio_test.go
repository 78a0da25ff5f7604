package stdio

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"reflect"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/require"

	"hotpotato/session"
	"hotpotato/session/api"
)

func openPlayer(t testing.TB) api.Player {
	player, err := session.Open(session.Options{})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, player.Close()) })
	return player
}

func serveInput(t *testing.T, input string) []string {
	var out bytes.Buffer
	require.NoError(t, Serve(t.Context(), openPlayer(t), Options{Kinds: []api.Kind{api.KindUI}}, strings.NewReader(input), &out))
	return strings.Split(strings.TrimSpace(out.String()), "\n")
}

func TestEachLineIsAnsweredAfterItsPatches(t *testing.T) {
	require.Equal(t, []string{
		`{"type":"snapshot","patches":[]}`,
		`{"type":"patch","patches":[{"op":"add","kind":"ui","id":"a","object":{"name":"a","value":"<1>"}}]}`,
		`{"type":"ok","ref":7,"line":1}`,
		`{"type":"patch","patches":[{"op":"remove","kind":"ui","id":"a"}]}`,
		`{"type":"ok","line":4}`,
	}, serveInput(t, "\uFEFF"+`{"do":"set_ui","ref":7,"name":"a","value":"<1>"}`+"\r\n\r\n  \n"+`{"do":" SET_UI ","name":"a"}`))
}

func TestABadLineIsExplainedAndTheNextIsRead(t *testing.T) {
	for bad, cause := range map[string]string{
		`play`:                                 "one JSON object",
		`[1]`:                                  "one JSON object",
		`{"do":"dance"}`:                       "not an action: choose from answer,",
		`{"do":"press","buton":"cash_out"}`:    `unknown field \"buton\"`,
		`{"do":"press","session":3}`:           "session cannot be number",
		`{"do":"propose","terms":{"stake":5}}`: "decimal string",
		`{"do":"propose","terms":{"stake":"-5"}}`: `"field":"terms.stake"`,
		`{"do":"play","state":"gone"}`:            `"stale":true`,
		`{"do":"set_alias","alias":" "}`:          `"field":"alias"`,
		strings.Repeat("[", MaxLine/2):            "one JSON object",
		strings.Repeat("x", 5*MaxLine):            "at most 65536 bytes",
	} {
		lines := serveInput(t, bad+"\n"+`{"do":"set_ui","name":"a"}`)
		require.Len(t, lines, 3)
		require.Contains(t, lines[1], `"type":"error"`)
		require.Contains(t, lines[1], cause)
		require.Equal(t, `{"type":"ok","line":2}`, lines[2])
	}
}

func TestAReaderWhoNeverReadsHoldsNothingUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		player := openPlayer(t)
		unread, out := io.Pipe()
		defer unread.Close()
		require.ErrorContains(t, Serve(t.Context(), player, Options{}, strings.NewReader(`{"do":"start_over"}`), out), "nobody is reading")
		require.NoError(t, player.Do(t.Context(), api.SetUI{Name: "a", Value: "b"}))
	})
}

func FuzzDecode(f *testing.F) {
	for name, action := range actions {
		fields, err := json.Marshal(action)
		require.NoError(f, err)
		line := bytes.Replace(append([]byte(`{"do":"`+name+`",`), fields[1:]...), []byte(",}"), []byte("}"), 1)
		decoded, _, err := decodeAction(line)
		require.NoError(f, err)
		require.Equal(f, reflect.TypeOf(action), reflect.TypeOf(decoded))
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, line []byte) {
		if action, _, err := decodeAction(line); err == nil {
			require.NotNil(t, action)
		} else {
			require.IsType(t, &api.ActionError{}, err)
		}
	})
}

func BenchmarkRoundTrip(b *testing.B) {
	in, ask := io.Pipe()
	answers, out := io.Pipe()
	player := openPlayer(b)
	go Serve(b.Context(), player, Options{}, in, out) //nolint:errcheck // it ends with the benchmark
	defer ask.Close()
	lines := bufio.NewScanner(answers)
	for i := 0; b.Loop(); i++ {
		require.NoError(b, json.NewEncoder(ask).Encode(map[string]string{"do": "set_ui", "name": "a", "value": strings.Repeat("x", 1+i%2)}))
		for lines.Scan() && !bytes.HasPrefix(lines.Bytes(), []byte(`{"type":"ok"`)) {
			require.NotContains(b, lines.Text(), `"error"`)
		}
	}
}

func TestANodesKeyIsNeverWritten(t *testing.T) {
	const nodeURL = "ftp://127.0.0.1/rpc?key=topsecret"
	lines := serveInput(t, `{"do":"set_ui","name":"wallet.chia.node","value":"`+nodeURL+`"}`+"\n"+
		`{"do":"connect_wallet","kind":"simulator","fields":{"node":"`+nodeURL+`"}}`)
	require.Contains(t, lines[len(lines)-1], "key=REDACTED")
	require.NotContains(t, strings.Join(lines, "\n"), "topsecret")
}

func TestRecoveryKeyIsOnlyInTheAnswerToItsRequest(t *testing.T) {
	var out bytes.Buffer
	input := `{"do":"create_wallet","no_passphrase":true}` + "\n" + `{"do":"reveal_recovery_key"}`
	require.NoError(t, Serve(t.Context(), openPlayer(t), Options{}, strings.NewReader(input), &out))
	require.Regexp(t, `\{"type":"ok","line":2,"recovery_key":"hpkey1-[-\w]+"\}`, out.String())
	require.Equal(t, 1, strings.Count(out.String(), "hpkey1"))
}
