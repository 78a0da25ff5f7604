package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	"hotpotato/engine/chia"
	"hotpotato/internal/recoverykey"
	"hotpotato/session"
	"hotpotato/session/api"
	"hotpotato/session/keyring"
	"hotpotato/session/store"
)

const (
	// maxKeyInputBytes leaves room for any spacing of a recovery key.
	maxKeyInputBytes    = 4 << 10
	recoveryKeyJSONName = "recovery_key"
)

type walletCommands struct {
	Create  createCommand  `cmd:"" help:"Make the built-in wallet, and print its recovery key. It needs no network."`
	Restore restoreCommand `cmd:"" help:"Read a recovery key from standard input, into a new profile."`
	Status  statusCommand  `cmd:"" help:"Print the network, the deposit address and the balance."`
	Send    sendCommand    `cmd:"" help:"Withdraw, and exit when that has confirmed. Run again after a kill, it finishes the same withdrawal."`
}

// withWalletProfile opens the profile for command. Unlike withPlayer it only warns of unguarded funds,
// since the command has done its job.
func (f profileFlag) withWalletProfile(ctx context.Context, command func(api.Player) error) error {
	dir, err := f.resolveDir()
	if err != nil {
		return err
	}
	player, err := openPlayer(ctx, session.Options{Dir: dir, GuardOnly: true})
	if err != nil {
		return err
	}
	err = command(player)
	if safety := api.Current[api.Safety](player); safety.AtRisk > 0 || safety.Reversible > 0 {
		fmt.Fprintln(os.Stderr, "This profile has a session that is not final: run playd guard on it.")
	}
	return errors.Join(err, player.Close())
}

type createCommand struct {
	profileFlag
	newPassphraseFlag
}

// Run confirms the key only after printing it, so that a run that is killed can be repeated.
func (c *createCommand) Run(ctx context.Context) error {
	return c.withWalletProfile(ctx, func(player api.Player) error {
		passphrase, err := c.createWallet(ctx, player)
		if err != nil {
			return err
		}
		recoveryKey, err := player.RevealRecoveryKey(ctx, passphrase)
		if err != nil {
			return err
		}
		if err := printJSONLine(map[string]string{recoveryKeyJSONName: string(recoveryKey)}); err != nil {
			return err
		}
		warnIfUnsealed(player)
		return player.Do(ctx, api.Current[api.Keyring](player).NewConfirmation(recoveryKey))
	})
}

func (c *createCommand) createWallet(ctx context.Context, player api.Player) (passphrase api.Secret, err error) {
	if state := api.Current[api.Keyring](player); state.Confirmed {
		return "", errors.New("this profile already has a built-in wallet: name a new one with --data")
	} else if state.WalletCreated {
		return unlockWallet(ctx, player)
	}
	if passphrase, err = c.readNewPassphrase(ctx); err != nil {
		return "", err
	}
	return passphrase, player.Do(ctx, api.CreateWallet{NewPassphrase: passphrase, NoPassphrase: passphrase == ""})
}

type restoreCommand struct {
	profileFlag
	newPassphraseFlag
}

func (c *restoreCommand) Run(ctx context.Context) error {
	recoveryKey, err := readRecoveryKey(ctx)
	if err != nil {
		return err
	}
	passphrase, err := c.readNewPassphrase(ctx)
	if err != nil {
		return err
	}
	return c.withWalletProfile(ctx, func(player api.Player) error {
		if passphrase == "" && !c.NoPassphrase && api.Current[api.Keyring](player).HasPassphrase {
			return fmt.Errorf("this profile's wallet has a passphrase: set a new one in %s, or give --no-passphrase to remove it", passphraseEnvVar)
		}
		if err := player.Do(ctx, api.RestoreWallet{RecoveryKey: recoveryKey, NewPassphrase: passphrase, NoPassphrase: passphrase == ""}); err != nil {
			return err
		}
		warnIfUnsealed(player)
		fmt.Fprintln(os.Stderr, "Restored. The first playd wallet status or send also sweeps home what its sessions have left.")
		return nil
	})
}

// readRecoveryKey checks the key, so that a mistyped one creates no profile.
func readRecoveryKey(ctx context.Context) (recoveryKey api.Secret, err error) {
	if isTerminal() {
		recoveryKey, err = readKeyLines(func(prompt string) (api.Secret, error) { return promptForSecret(ctx, prompt) })
	} else {
		var input []byte
		input, err = io.ReadAll(io.LimitReader(os.Stdin, maxKeyInputBytes))
		var created map[string]api.Secret // the output of create
		if recoveryKey = api.Secret(input); json.Unmarshal(input, &created) == nil {
			recoveryKey = created[recoveryKeyJSONName]
		}
	}
	if err == nil {
		_, err = keyring.ParseRecoveryKey(string(recoveryKey))
	}
	return recoveryKey, err
}

// readKeyLines reads until the key is complete or a line is empty. If it stopped at the first line break of
// a pasted key, the shell would get the rest, and keep it in its history.
func readKeyLines(readLine func(prompt string) (api.Secret, error)) (api.Secret, error) {
	line, err := readLine("Recovery key: ")
	text := line
	for err == nil && line != "" && recoverykey.IsIncomplete(string(text)) {
		line, err = readLine("The rest of it: ")
		text += line
	}
	return text, err
}

type statusCommand struct{ accountFlags }

func (c *statusCommand) Run(ctx context.Context) error {
	return c.withAccount(ctx, func(client *accountClient) error {
		account := client.getAccount()
		return printJSONLine(struct {
			Network    string     `json:"network"`
			Address    string     `json:"address"`
			Balance    chia.Mojos `json:"balance,string"`
			PendingIn  chia.Mojos `json:"pending_in,string"`
			PendingOut chia.Mojos `json:"pending_out,string"`
			AtTables   chia.Mojos `json:"at_tables,string"`
		}{account.Network, account.Address, account.Balance, account.PendingIn, account.PendingOut, account.AtTables})
	})
}

// accountFlags select the profile and the chain source of a wallet command.
type accountFlags struct {
	profileFlag
	Hub string `group:"Wallet" placeholder:"URL" help:"Use this hub's practice chain, unless --node or --chia-root is given. The profile remembers it."`
	sourceFlags
}

// withAccount runs command once the built-in wallet has been read, and any recovery scan has ended.
func (f accountFlags) withAccount(ctx context.Context, command func(*accountClient) error) error {
	dir, err := f.resolveDir()
	if err != nil {
		return err
	}
	// A mistyped directory must not become a profile.
	history, err := store.OpenHistory(dir)
	if err != nil {
		return err
	}
	history.Close()
	return f.withWalletProfile(ctx, func(player api.Player) error {
		if f.Hub != "" {
			if err := player.Do(ctx, api.ConnectHub{Address: f.Hub}); err != nil {
				return err
			}
		}
		if err := f.connectBuiltin(ctx, player, f.Hub != ""); err != nil {
			return err
		}
		client := &accountClient{player: player, mirror: api.Watch(player, api.KindWallet, api.KindWalletAccount, api.KindKeyring, api.KindUI)}
		defer client.mirror.Close()
		if err := client.waitUntilReady(ctx); err != nil {
			return err
		}
		return command(client)
	})
}
