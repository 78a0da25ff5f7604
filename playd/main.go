// Playd is Hot Potato's player without a window, for bots and testers.
package main

import (
	"context"
	"encoding/json"
	"os"
	"runtime"
	"runtime/debug"

	"github.com/alecthomas/kong"

	"hotpotato/games/catalog"
	"hotpotato/internal/cli"
	"hotpotato/internal/crash"
	"hotpotato/session/api"
	"hotpotato/session/export"
	"hotpotato/session/history"
	"hotpotato/session/store"
)

type commands struct {
	Bot      botCommand      `cmd:"" help:"Wait in a lobby and play whoever asks, or challenge one player."`
	Selfplay selfplayCommand `cmd:"" help:"Play a whole session between two bots in this process."`
	Guard    guardCommand    `cmd:"" help:"Watch a profile's channels and defend them, and play no new hand."`
	Stdio    stdioCommand    `cmd:"" help:"Play through JSON lines on standard input and output."`
	History  historyCommand  `cmd:"" help:"Print the games that a profile has played, oldest first."`
	Wallet   walletCommands  `cmd:"" help:"Create, restore, read and withdraw from the built-in wallet."`
	Rescan   rescanCommand   `cmd:"" help:"Look for money that finished sessions have left on the chain, and return it to the wallet."`
}

func main() {
	// A player's heap is a few megabytes, which the default would collect hundreds of times a second.
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(400)
	}
	// Its goroutines run one after another, and waking a second core at each handoff costs more than it saves.
	if os.Getenv("GOMAXPROCS") == "" {
		runtime.GOMAXPROCS(1)
	}
	cli.Program{
		Name:        "playd",
		Description: "Hot Potato's player without a window. Amounts are mojos, or XCH as in 0.5xch.",
		Examples: []string{
			"playd bot --data bob --hub localhost:5801 --alias Bob",
			"playd bot --data ann --hub localhost:5801 --alias Ann --challenge Bob --buy-in 0.5xch --game calpoker --stake 1000 --hands 100",
			"playd bot --data bob --hub hub.example --alias Bob --wallet chia --chia-root ~/.chia/mainnet",
			"playd bot --data bob --hub localhost:5801 --alias Bob --games calpoker,krunk --min-stake 1000 --max-stake 0.01xch",
			"playd bot --data house --hub localhost:5801 --alias House --tables 500",
			"playd selfplay --game calpoker --hands 1000 --strategy fixed",
			"playd selfplay --game calpoker --hands 10 --cheat stale-unroll",
			"playd selfplay --game spacepoker --hands 10 --rules mainnet --cheat drain-reserve",
			"playd wallet create --data ann",
			"playd wallet restore --data ann2 < key.txt",
			"playd wallet status --data ann --hub localhost:5801",
			"playd wallet send --data ann --node https://api.coinset.org xch1… all",
			"playd bot --data ann --hub localhost:5801 --alias Ann --wallet builtin",
			"playd guard",
			"playd guard --data ann",
			"playd rescan --data ann",
			"playd stdio --data ann --hub localhost:5801 --watch dashboard,table,between",
			"playd history --data ann --format csv",
		},
	}.Main(&commands{}, kong.Vars{"games": joinGameNames()})
}

type profileFlag struct {
	Data string `placeholder:"DIR" type:"path" help:"The profile's directory (default: hotpotato-playd in your configuration directory)."`
}

func (f profileFlag) resolveDir() (string, error) {
	dir, err := cli.ResolveProfileDir(f.Data, cli.PlaydProfile)
	if err == nil {
		crash.SetReportDirectory(dir)
	}
	return dir, err
}

type historyCommand struct {
	profileFlag
	Format export.Format `enum:"json,csv" default:"json" help:"json (one object a line) or csv."`
	Search string        `placeholder:"WORDS" help:"Only games that match every word, such as an alias, a card, won or lost."`
}

func (c *historyCommand) Run(ctx context.Context) error {
	dir, err := c.resolveDir()
	if err != nil {
		return err
	}
	stored, err := store.OpenHistory(dir)
	if err != nil {
		return err
	}
	defer stored.Close()
	useAllCores()
	exporter := export.Exporter{History: history.NewReader(stored), Catalog: catalog.Standard()}
	return exporter.Write(ctx, os.Stdout, api.Query{Search: c.Search}, c.Format)
}

func printJSONLine(result any) error { return json.NewEncoder(os.Stdout).Encode(result) }
