package export

import (
	"encoding/csv"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hotpotato/engine"
	"hotpotato/engine/referee"
	"hotpotato/games/catalog"
	"hotpotato/session/api"
	"hotpotato/session/history"
	"hotpotato/session/store"
)

// newForfeitHistory returns a history of gameCount games, each forfeited before any card was dealt.
func newForfeitHistory(t *testing.T, opponent string, gameCount int) api.History {
	s, err := store.Open(t.TempDir())
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, s.Close()) })
	batch := store.Batch{Sessions: []store.Session{{ID: "s1", Peer: store.Peer{Alias: opponent}}}}
	for id := range gameCount {
		batch.Games = append(batch.Games, store.Game{
			Session: "s1", ID: uint64(id), Number: id + 1, Time: time.Date(2027, 3, 4, 5, 6, 7, 0, time.UTC),
			Hand:   referee.GameState{Terms: referee.Terms{Game: "calpoker", Stake: 100}, Secret: referee.Secret{Seed: [16]byte{1}}},
			Result: referee.Result{Ending: referee.Forfeited, Paid: 100},
		})
	}
	require.NoError(t, s.Commit(batch))
	return history.NewReader(s.History())
}

func exportToString(t *testing.T, history api.History, format Format) string {
	var out strings.Builder
	require.NoError(t, Exporter{history, catalog.Standard()}.Write(t.Context(), &out, api.Query{}, format))
	return out.String()
}

func TestJSONHasEveryGameOldestFirst(t *testing.T) {
	lines := strings.Split(strings.TrimSpace(exportToString(t, newForfeitHistory(t, "=1+1", pageSize+1), JSON)), "\n")
	require.Len(t, lines, pageSize+1)
	require.JSONEq(t, `{"game":"calpoker","stake":"100","net":"-100","end":"forfeited","mine":null,"theirs":null,
		"time":"2027-03-04T05:06:07Z","session":"s1","opponent":"=1+1","hand":1}`, lines[0])
	require.Contains(t, lines[pageSize], `"hand":1001`)
}

func TestCSVKeepsAliasesAsText(t *testing.T) {
	for alias, expected := range map[string]string{
		`Ann-Marie, "A"`: `Ann-Marie, "A"`,
		"=1+1":           "'=1+1",
		" @SUM(A1)":      " '@SUM(A1)",
		"-2":             "'-2",
		"x;+1":           "x;'+1",
	} {
		require.Equal(t, expected, readCSV(t, exportToString(t, newForfeitHistory(t, alias, 1), CSV))[0]["opponent"])
	}
}

func TestAnUnknownFormatIsNamed(t *testing.T) {
	require.ErrorContains(t, Exporter{}.Write(t.Context(), nil, api.Query{}, "xml"), `"xml"`)
}

func readCSV(t *testing.T, text string) (rows []csvRow) {
	body, hasMark := strings.CutPrefix(text, "\xef\xbb\xbf")
	require.True(t, hasMark, "no byte-order mark")
	records, err := csv.NewReader(strings.NewReader(body)).ReadAll()
	require.NoError(t, err)
	for _, record := range records[1:] {
		row := csvRow{}
		for i, column := range records[0] {
			row[column] = record[i]
		}
		rows = append(rows, row)
	}
	return rows
}

func TestCSVTotalsRealMoneyNetOfFees(t *testing.T) {
	s, err := store.Open(t.TempDir())
	require.NoError(t, err)
	defer s.Close()
	batch := store.Batch{Sessions: []store.Session{
		{ID: "clean", Network: "mainnet", Receipt: store.Receipt{End: engine.ResolvedClean, Won: -3e12, Fees: 5e7}},
		{ID: "stale", Network: "mainnet", Receipt: store.Receipt{End: engine.ResolvedStale, Won: -2e12, Loss: 5e11, Fees: 1}},
		{ID: "empty", Network: "mainnet", Receipt: store.Receipt{End: engine.ResolvedClean, Fees: 7}},
		{ID: "free", Network: "mainnet", Receipt: store.Receipt{End: engine.ResolvedClean}},
		{ID: "testnet", Network: "testnet11"},
		{ID: "practice", Network: "=simulator", PlayMoney: true},
	}}
	for id, session := range []string{"clean", "stale", "clean", "testnet", "practice"} {
		batch.Games = append(batch.Games, store.Game{
			Session: session, ID: uint64(id), Number: 1,
			Hand:   referee.GameState{Terms: referee.Terms{Game: "calpoker", Stake: 15e11}},
			Result: referee.Result{Ending: referee.Forfeited, Paid: 15e11},
		})
	}
	require.NoError(t, s.Commit(batch))

	var actual [][]string
	for _, row := range readCSV(t, exportToString(t, history.NewReader(s.History()), CSV)) {
		actual = append(actual, []string{row["session"], row["hand"], row["network"], row["money"], row["net_xch"], row["fees_xch"], row["adjustment_xch"], row["real_total_xch"]})
	}
	require.Equal(t, [][]string{
		{"clean", "1", "mainnet", "real", "-1.5", "0.00005", "0", "-1.50005"},
		{"stale", "1", "mainnet", "real", "-1.5", "0.000000000001", "-0.5", "-2.000000000001"},
		{"clean", "1", "mainnet", "real", "-1.5", "0", "0", "-1.5"},
		{"testnet", "1", "testnet11", "test", "-1.5", "0", "0", ""},
		{"practice", "1", "'=simulator", "play", "-1.5", "0", "0", ""},
		{"empty", "0", "mainnet", "real", "0", "0.000000000007", "0", "-0.000000000007"},
	}, actual)
}

func TestCSVKeepsItsFirstNineColumns(t *testing.T) {
	lines := strings.Split(exportToString(t, newForfeitHistory(t, "Ann", 1), CSV), "\n")
	require.Regexp(t, "^\ufefftime,session,opponent,hand,game,stake,net,end,shown,unit,", lines[0])
	require.Regexp(t, `^2027-03-04T05:06:07Z,s1,Ann,1,calpoker,100,-100,forfeited,"\{""mine"":null,""theirs"":null\}",mojos,`, lines[1])
}

func TestJSONKeepsTheOrderOfItsPages(t *testing.T) {
	expectedNumber := 1
	for line := range strings.Lines(exportToString(t, newForfeitHistory(t, "Bob", 5*pageSize+1), JSON)) {
		require.Contains(t, line, fmt.Sprintf(`"hand":%d,`, expectedNumber))
		expectedNumber++
	}
	require.Equal(t, 5*pageSize+2, expectedNumber)
}

func TestJSONStopsAtTheFirstError(t *testing.T) {
	history := newForfeitHistory(t, "Bob", 5*pageSize)
	reader, writer := io.Pipe()
	require.NoError(t, reader.Close())
	require.ErrorIs(t, Exporter{history, catalog.Standard()}.Write(t.Context(), writer, api.Query{}, JSON), io.ErrClosedPipe)
	require.ErrorContains(t, Exporter{History: history}.Write(t.Context(), io.Discard, api.Query{}, JSON), "calpoker")
}
