package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/go-chi/httprate"
	"github.com/prometheus/client_golang/prometheus"

	"hotpotato/chain/chiaroot"
	"hotpotato/chain/node"
	"hotpotato/chain/rpc"
	"hotpotato/chain/sim"
	"hotpotato/hubd/hub"
	"hotpotato/tower"
)

// localNode is the --node of the full node on this computer.
const localNode = "local"

type towerFlags struct {
	Tower    bool   `help:"Also serve a watchtower, which stops stale states for players who are offline. It needs --sim, or --node and --data."`
	Node     string `env:"HUB_NODE" placeholder:"URL" help:"The tower's full node: the URL of its RPC, or 'local' for Chia's on this computer."`
	ChiaRoot string `type:"path" placeholder:"DIR" help:"Chia's directory, for --node local (default: CHIA_ROOT, or else ~/.chia/mainnet)."`

	TowerMaxChannels            int `default:"${TowerMaxChannels}" env:"HUB_TOWER_MAX_CHANNELS" help:"Channels watched. One counts twice if both players register it."`
	TowerRequestsPerMinute      int `default:"60000" env:"HUB_TOWER_REQUESTS_PER_MINUTE" help:"Requests from one address."`
	TowerRegistrationsPerMinute int `default:"1200" env:"HUB_TOWER_REGISTRATIONS_PER_MINUTE" help:"Registrations from one address. Each costs a node call."`
}

func (c *command) validateTower() error {
	flags := c.Watchtower
	switch {
	case flags.ChiaRoot != "" && flags.Node != localNode:
		return errors.New("--chia-root needs --node local")
	case !flags.Tower && flags.Node != "":
		return errors.New("--node is the tower's chain source, so it needs --tower")
	case !flags.Tower:
		return nil
	case c.Sim == (flags.Node != ""):
		return errors.New("--tower needs exactly one of --sim and --node")
	case !c.Sim && c.Data == "":
		return errors.New("--tower with --node needs --data, for its records and its wallet's key")
	case min(flags.TowerMaxChannels, flags.TowerRequestsPerMinute, flags.TowerRegistrationsPerMinute) <= 0:
		return fmt.Errorf("the --tower limits must be positive, got %d channels, %d requests and %d registrations",
			flags.TowerMaxChannels, flags.TowerRequestsPerMinute, flags.TowerRegistrationsPerMinute)
	}
	return nil
}

func (f towerFlags) connectNode() (tower.Source, error) {
	if f.Node == localNode {
		root, err := chiaroot.Find(f.ChiaRoot)
		if err != nil {
			return nil, fmt.Errorf("--node local: %w", err)
		}
		return node.New(chiaroot.URL, root.Client(chiaroot.FullNode)), nil
	}
	if address, err := url.Parse(f.Node); err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https" {
		return nil, fmt.Errorf("--node: %.80q is neither 'local' nor an http or https URL", rpc.RedactURL(f.Node))
	}
	return node.NewRemote(f.Node), nil
}

// serveTower starts the tower on practiceChain, or on --node if that is nil. It returns a line for the
// operator, and the function that stops the tower.
func (c *command) serveTower(ctx context.Context, mux *http.ServeMux, registry *prometheus.Registry, practiceChain *sim.Node) (
	summary string, stop func() error, err error,
) {
	options := tower.Options{Directory: c.Data, MaxChannels: c.Watchtower.TowerMaxChannels, Log: c.Limits.Log}
	if practiceChain != nil {
		options.Source, options.Faucet = practiceChain, practiceChain.Faucet
	} else if options.Source, err = c.Watchtower.connectNode(); err != nil {
		return "", nil, err
	}
	removeDirectory := func() error { return nil }
	if c.Data == "" { // the chain is in memory, so its channels do not outlast the process
		if options.Directory, err = os.MkdirTemp("", "hotpotato-tower-"); err != nil {
			return "", nil, err
		}
		removeDirectory = func() error { return os.RemoveAll(options.Directory) }
	}
	server, err := tower.Open(ctx, options)
	if err != nil {
		return "", nil, errors.Join(err, removeDirectory())
	}

	limitRate := func(requestsPerMinute int, next http.Handler) http.Handler {
		return httprate.LimitBy(requestsPerMinute, time.Minute, func(r *http.Request) (string, error) {
			return hub.ClientIP(r, c.Limits.TrustProxy).String(), nil
		})(next)
	}
	mux.Handle(tower.PathPrefix, limitRate(c.Watchtower.TowerRequestsPerMinute, server))
	mux.Handle(tower.RegisterPath, limitRate(c.Watchtower.TowerRegistrationsPerMinute, server))
	registry.MustRegister(prometheus.CollectorFunc(func(out chan<- prometheus.Metric) { collectTowerStats(server.Stats(), out) }))

	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	running.Go(func() { server.Run(ctx) })
	summary = fmt.Sprintf("the watchtower pays its fees from %s, whose key is in %s", server.Address(), filepath.Join(options.Directory, tower.KeyFileName))
	return summary, func() error {
		cancel()
		running.Wait()
		return errors.Join(server.Close(), removeDirectory())
	}, nil
}

func collectTowerStats(s tower.Stats, out chan<- prometheus.Metric) {
	emit := func(kind prometheus.ValueType, name, help string, value float64) {
		out <- prometheus.MustNewConstMetric(prometheus.NewDesc("hub_tower_"+name, help, nil, nil), kind, value)
	}
	gauge := func(name, help string, value float64) { emit(prometheus.GaugeValue, name, help, value) }
	counter := func(name, help string, value float64) { emit(prometheus.CounterValue, name+"_total", help, value) }
	flagValues := map[bool]float64{true: 1}

	gauge("channels", "Channels watched, once for each player.", float64(s.ChannelCount))
	gauge("synced", "1 if the tower has checked a recent peak.", flagValues[s.Synced])
	gauge("funded", "1 if the wallet holds the reserve.", flagValues[s.Funded])
	gauge("height", "The peak at the last check.", float64(s.Height))
	gauge("balance_mojos", "The wallet's balance.", float64(s.Balance))
	gauge("reserve_mojos", "One break's fee for each channel.", float64(s.Reserve))
	gauge("pending_breaks", "Stale unrolls whose latch is not yet broken.", float64(s.Breaks.Pending))
	counter("breaks", "Latches broken.", float64(s.Breaks.Confirmed))
	counter("missed_breaks", "Stale states that finished first.", float64(s.Breaks.Missed))
	counter("accepted_requests", "Requests served.", float64(s.AcceptedCount))
	counter("refused_requests", "Requests refused, other than for their rate.", float64(s.RefusedCount))
}
