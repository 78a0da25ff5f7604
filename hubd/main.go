// Command hubd runs a hub: the lobby where players meet, the relay that carries
// their games and, if asked, a practice chain and a watchtower.
package main

import (
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"time"

	"github.com/alecthomas/kong"

	"hotpotato/chain/sim"
	"hotpotato/hubclient"
	"hotpotato/hubd/hub"
	"hotpotato/internal/cli"
	"hotpotato/tower"
)

var program = cli.Program{
	Name:        "hubd",
	Description: "A Hot Potato hub: lobby and relay, and optionally a practice chain and a watchtower.",
	Examples: []string{
		"hubd",
		"hubd --sim --block-time 2s --data ./chain",
		"hubd --sim --rules mainnet --block-time 1s",
		"hubd --tower --node local --data /var/lib/hubd",
		"hubd --listen :443 --tls-cert fullchain.pem --tls-key key.pem --self https://hub.example",
		"hubd --listen 127.0.0.1:5801 --trust-proxy --nats nats://127.0.0.1:4222",
	},
}

type command struct {
	Listen  string `placeholder:"HOST:PORT" help:"Where to listen; port 0 picks a free one. The default is --port on every interface."`
	Port    uint16 `default:"5801" env:"PORT" help:"The port, unless --listen is given."`
	Self    string `placeholder:"URL" help:"The address that players should use, if it differs."`
	Dir     string `type:"existingdir" placeholder:"DIR" help:"Serve these files at /."`
	Name    string `default:"Hot Potato hub" help:"The hub's name, for the page at /."`
	Verbose bool   `help:"Log every connection."`
	JSON    bool   `name:"log-json" help:"Log as JSON lines."`
	NATS    string `name:"nats" env:"HUB_NATS_URL" placeholder:"URL" help:"Join the other hubs that use these NATS servers; commas between several."`

	TLSCert string `group:"TLS" name:"tls-cert" type:"existingfile" and:"tls" placeholder:"FILE" help:"The certificate chain, in PEM. A renewed one is picked up by itself."`
	TLSKey  string `group:"TLS" name:"tls-key" type:"existingfile" and:"tls" placeholder:"FILE" help:"Its private key, in PEM."`

	Sim           bool          `group:"Practice chain" help:"Also serve a practice chain at /rpc."`
	Rules         sim.Rules     `group:"Practice chain" placeholder:"free|mainnet" help:"free (the default) confirms spends with no fee; mainnet needs fees and confirmations as Chia does."`
	NodeShape     sim.Shape     `group:"Practice chain" placeholder:"chia|coinset" help:"Answer as Chia's full node (the default), or as the public Coinset service."`
	BlockTime     time.Duration `group:"Practice chain" default:"${BlockTime}" help:"The longest time between blocks."`
	Data          string        `group:"Practice chain" type:"path" placeholder:"DIR" help:"Keep the chain and the tower here. The default is a directory for each port, named at start; with port 0, memory."`
	MaxChainBytes uint64        `group:"Practice chain" default:"${MaxChainBytes}" env:"HUB_MAX_CHAIN_BYTES" help:"The memory past which the chain takes no more transactions."`

	Watchtower towerFlags `group:"Watchtower" embed:""`

	Limits hub.Config `group:"Limits" embed:""`
}

func main() {
	configureGC()
	program.Main(&command{}, flagDefaults())
}

// flagDefaults returns the libraries' default values, for kong to show in the
// help.
func flagDefaults() kong.Vars {
	vars := kong.Vars{"BlockTime": sim.DefaultBlockTime.String(), "MaxChainBytes": strconv.Itoa(defaultChainBytes)}
	vars["TowerMaxChannels"] = strconv.Itoa(tower.DefaultMaxChannels)
	for field, value := range reflect.ValueOf(hub.Defaults()).Fields() {
		if value.CanUint() {
			vars[field.Name] = strconv.FormatUint(value.Uint(), 10)
		}
	}
	return vars
}

func (c *command) Validate() error {
	switch {
	case c.Data != "" && !c.Sim && !c.Watchtower.Tower:
		return errors.New("--data keeps the practice chain and the tower, so it needs --sim or --tower")
	case (c.Rules != sim.FreeRules || c.NodeShape != sim.ChiaShape) && !c.Sim:
		return errors.New("--rules and --node-shape configure the practice chain, so they need --sim")
	case c.BlockTime <= 0:
		return fmt.Errorf("--block-time must be positive, got %s", c.BlockTime)
	case c.Self != "":
		self, err := hubclient.ParseAddress(c.Self)
		if err != nil {
			return fmt.Errorf("--self: %w", err)
		}
		c.Self = self.Origin()
	}
	return c.validateTower()
}
