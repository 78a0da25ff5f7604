package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"hotpotato/chain/chiaroot"
	"hotpotato/session/api"
)

// nodeEnvVar holds the default of --node, so that an access key stays out of the process list.
const nodeEnvVar = "HOTPOTATO_NODE"

// sourceFlags select the chain source.
type sourceFlags struct {
	ChiaRoot string   `group:"Wallet" placeholder:"DIR" help:"Chia's directory (default: CHIA_ROOT, or else ~/.chia/mainnet). The profile remembers it."`
	Node     []string `group:"Wallet" placeholder:"URL" help:"Another source for the chain, such as http://HOST:PORT/rpc of a hubd --sim. Except with the practice wallet, repeat it to fail over; 'local' is this computer's node. A URL with a key belongs in HOTPOTATO_NODE, which is the default."`
}

func (f sourceFlags) joinNodes() string {
	return cmp.Or(strings.Join(f.Node, " "), os.Getenv(nodeEnvVar))
}

// connectBuiltin chooses the built-in wallet. With no source in f it keeps the profile's, unless
// prefersHub or there is none: it then uses the hub's practice chain.
func (f sourceFlags) connectBuiltin(ctx context.Context, player api.Player, prefersHub bool) error {
	if !api.Current[api.Keyring](player).Confirmed {
		return errors.New("this profile has no built-in wallet: run playd wallet create or playd wallet restore first")
	}
	saved := api.Current[api.Wallet](player)
	fields := map[string]string{api.NodeField: f.joinNodes(), api.RootField: f.ChiaRoot}
	switch {
	case fields[api.NodeField] != "" || f.ChiaRoot != "":
		fields[api.RootField] = cmp.Or(f.ChiaRoot, saved.Fields[api.RootField])
	case saved.Kind == api.BuiltinWallet && !prefersHub:
		return nil
	case api.Current[api.Hub](player).Address == "":
		return errors.New("name a chain source with --node, --hub or --chia-root")
	default:
		fields[api.NodeField] = api.HubNode
	}
	return doWhenWritable(ctx, player, api.ConnectWallet{Kind: api.BuiltinWallet, Fields: fields})
}

type walletFlags struct {
	Wallet *string `group:"Wallet" enum:"practice,builtin,chia" placeholder:"KIND" help:"practice (the default) holds play money on the hub's practice chain; builtin is the wallet of playd wallet, whose passphrase is asked for or read from HOTPOTATO_PASSPHRASE; chia is Chia's wallet on this computer, which pays without asking."`
	sourceFlags
}

func (f walletFlags) isSet() bool { return f.Wallet != nil || len(f.Node) > 0 }

func (f walletFlags) isChiaWallet() bool { return f.Wallet != nil && *f.Wallet == "chia" }

func (f walletFlags) isBuiltinWallet() bool { return f.Wallet != nil && *f.Wallet == "builtin" }

// Validate runs before the profile is opened.
func (f walletFlags) Validate() (err error) {
	switch isPractice := !f.isChiaWallet() && !f.isBuiltinWallet(); {
	case f.ChiaRoot != "" && !isPractice:
		_, err = chiaroot.Find(f.ChiaRoot)
	case f.ChiaRoot != "":
		err = errors.New("--chia-root needs --wallet chia or --wallet builtin")
	case len(f.Node) > 1 && isPractice:
		err = fmt.Errorf("the practice wallet takes one --node, got %d", len(f.Node))
	}
	return err
}

// connectWallet connects a wallet with real money only if --wallet names it, since a bot spends from it unattended.
func (f walletFlags) connectWallet(ctx context.Context, player api.Player) error {
	if f.isBuiltinWallet() {
		return f.connectBuiltin(ctx, player, false)
	}
	wallet := api.ConnectWallet{Kind: api.SimulatorWallet, Fields: map[string]string{api.NodeField: f.joinNodes()}}
	switch saved := api.Current[api.Wallet](player); {
	case f.isChiaWallet():
		wallet.Kind, wallet.Fields[api.RootField] = api.ChiaWallet, cmp.Or(f.ChiaRoot, saved.Fields[api.RootField])
	case f.Wallet == nil && saved.Kind != "" && saved.Kind != api.SimulatorWallet:
		return fmt.Errorf("this profile last used wallet %q, not practice: select one with --wallet", saved.Kind)
	}
	return doWhenWritable(ctx, player, wallet)
}
