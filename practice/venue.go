package practice

import (
	"cmp"
	"context"
	"errors"
	"net"
	"net/http"
	"time"

	"hotpotato/chain/sim"
	"hotpotato/hubclient"
	"hotpotato/hubd/hub"
	"hotpotato/session"
	"hotpotato/session/api"
	"hotpotato/session/memhub"
	"hotpotato/session/monitor"
	"hotpotato/session/wallets"
)

// hubName is what profiles call a venue's hub. A player's public id follows from the hub's name,
// so it must stay the same while the port changes. A program that opens such a profile elsewhere
// dials it in vain, without leaving the machine.
const hubName = "http://127.0.0.1:1"

// An Environment is a practice chain, a chain monitor and a hub for the players of one process.
type Environment struct {
	Chain *sim.Node

	monitor  *monitor.Monitor
	dial     func(hubclient.Config) session.Hub
	closeHub func() error
}

// OpenEnvironment starts a venue whose hub listens on loopback.
func OpenEnvironment(chainOptions sim.Options) (*Environment, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	address, err := hubclient.ParseAddress(listener.Addr().String())
	if err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	node, err := sim.Start(chainOptions)
	if err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	relay := hub.New(hub.Unlimited())
	server := &http.Server{Handler: relay, ReadHeaderTimeout: 10 * time.Second}
	go server.Serve(listener) //nolint:errcheck // it ends when the server is closed
	return &Environment{
		Chain: node, monitor: monitor.New(),
		dial: func(config hubclient.Config) session.Hub {
			config.Address = address
			return hubclient.Connect(config)
		},
		closeHub: func() error {
			relay.Close()
			return server.Close()
		},
	}, nil
}

// OpenEnvironmentInMemory starts a venue with no socket and no file.
func OpenEnvironmentInMemory(chainOptions sim.Options) (*Environment, error) {
	node, err := sim.Start(chainOptions)
	if err != nil {
		return nil, err
	}
	return &Environment{Chain: node, monitor: monitor.New(), dial: memhub.New().Dial, closeHub: func() error { return nil }}, nil
}

// OpenPlayer opens a player whose only hub and chain are the venue's. The alias is for a profile that
// has none yet.
func (v *Environment) OpenPlayer(ctx context.Context, alias string, options session.Options) (*session.Player, error) {
	options.DialHub, options.Wallets = v.dial, []wallets.Kind{wallets.Simulator{Source: v.Chain}}
	options.Monitor = v.monitor
	player, err := session.Open(options)
	if err != nil {
		return nil, err
	}
	alias = cmp.Or(api.Current[api.Hub](player).Me.Alias, alias)
	for _, action := range []api.Action{api.ConnectHub{Address: hubName, Alias: alias}, api.ConnectWallet{Kind: api.SimulatorWallet}} {
		if err := player.Do(ctx, action); err != nil {
			return nil, errors.Join(err, player.Close())
		}
	}
	return player, nil
}

// Close stops the monitor, the hub and the chain.
func (v *Environment) Close() error {
	v.monitor.Close()
	return errors.Join(v.closeHub(), v.Chain.Close())
}
