package tower

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"hotpotato/internal/recoverykey"
)

// KeyFileName holds the recovery key of a tower's wallet, as `playd wallet restore` reads it.
const KeyFileName = "tower.key"

// loadWalletSeed reads the key in directory, and makes one if there is none.
func loadWalletSeed(directory string) ([32]byte, error) {
	path := filepath.Join(directory, KeyFileName)
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		if err := createKeyFile(path); err != nil {
			return [32]byte{}, err
		}
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return [32]byte{}, err
	}
	secret, err := recoverykey.Parse(string(text))
	if err != nil {
		return [32]byte{}, fmt.Errorf("%s: %w", KeyFileName, err)
	}
	return recoverykey.DeriveSeed(secret, recoverykey.WalletSeedLabel), nil
}

// createKeyFile is atomic and durable, since money may be sent as soon as the address is printed.
func createKeyFile(path string) error {
	var secret [32]byte
	rand.Read(secret[:])
	file, err := os.CreateTemp(filepath.Dir(path), KeyFileName+".*")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	_, err = fmt.Fprintln(file, recoverykey.Format(secret))
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	if err := os.Rename(file.Name(), path); err != nil {
		return err
	}
	directory, err := os.Open(filepath.Dir(path))
	if err != nil {
		return err
	}
	_ = directory.Sync() // Windows cannot sync a directory
	return directory.Close()
}
