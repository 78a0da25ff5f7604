package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"golang.org/x/term"

	"hotpotato/session/api"
)

// passphraseEnvVar holds the wallet's passphrase, which as a flag would show in the process list.
const passphraseEnvVar = "HOTPOTATO_PASSPHRASE"

func isTerminal() bool { return term.IsTerminal(int(os.Stdin.Fd())) }

// promptForSecret reads a line from the terminal without echoing it.
func promptForSecret(ctx context.Context, prompt string) (api.Secret, error) {
	descriptor := int(os.Stdin.Fd())
	state, err := term.GetState(descriptor)
	if err != nil {
		return "", err
	}
	fmt.Fprint(os.Stderr, prompt)
	defer fmt.Fprintln(os.Stderr)
	var line []byte
	result := make(chan error, 1)
	go func() { // a read cannot be interrupted, so this may outlast the call
		var err error
		line, err = term.ReadPassword(descriptor)
		result <- err
	}()
	select {
	case err := <-result:
		return api.Secret(line), err
	case <-ctx.Done():
		return "", errors.Join(ctx.Err(), term.Restore(descriptor, state))
	}
}

// unlockWallet unlocks a profile that has a passphrase, and returns that passphrase.
func unlockWallet(ctx context.Context, player api.Player) (passphrase api.Secret, err error) {
	if !api.Current[api.Keyring](player).HasPassphrase {
		return "", nil
	}
	switch passphrase = api.Secret(os.Getenv(passphraseEnvVar)); {
	case passphrase != "":
	case !isTerminal():
		return "", fmt.Errorf("the wallet has a passphrase: set %s, or run this on a terminal", passphraseEnvVar)
	default:
		if passphrase, err = promptForSecret(ctx, "Passphrase: "); err != nil {
			return "", err
		}
	}
	return passphrase, player.Do(ctx, api.UnlockWallet{Passphrase: passphrase})
}

// unlockFromEnvironment is unlockWallet for a command that can run while the wallet is locked. It never prompts.
func unlockFromEnvironment(ctx context.Context, player api.Player) (err error) {
	if os.Getenv(passphraseEnvVar) != "" {
		_, err = unlockWallet(ctx, player)
	}
	return err
}

type newPassphraseFlag struct {
	NoPassphrase bool `help:"Store the key unsealed, without asking. Whoever can read the profile can then spend its money."`
}

// readNewPassphrase returns the passphrase for a new wallet, which is empty for none.
func (f newPassphraseFlag) readNewPassphrase(ctx context.Context) (api.Secret, error) {
	switch passphrase := api.Secret(os.Getenv(passphraseEnvVar)); {
	case passphrase != "" && f.NoPassphrase:
		return "", fmt.Errorf("--no-passphrase conflicts with %s, which is set", passphraseEnvVar)
	case passphrase != "":
		return passphrase, nil
	case f.NoPassphrase || !isTerminal():
		return "", nil
	}
	passphrase, err := promptForSecret(ctx, "New passphrase: ")
	if err != nil {
		return "", err
	}
	if passphrase == "" {
		return "", errors.New("the passphrase is empty: give --no-passphrase to go without one")
	}
	repeated, err := promptForSecret(ctx, "Repeat it: ")
	if err == nil && repeated != passphrase {
		err = errors.New("the two passphrases differ")
	}
	return passphrase, err
}

func warnIfUnsealed(player api.Player) {
	if !api.Current[api.Keyring](player).HasPassphrase {
		fmt.Fprintf(os.Stderr, "This wallet has no passphrase: whoever can read its profile can spend its money. %s gives a new wallet one.\n", passphraseEnvVar)
	}
}
