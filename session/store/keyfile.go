package store

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// KeyFileName is the file that holds a second copy of the built-in wallet's key record. It stays in
// the profile's directory when the database is set aside or replaced.
const KeyFileName = "wallet.key"

// ReadKeyFile returns what [WriteKeyFile] wrote in dir. The error wraps fs.ErrNotExist if there is no
// such file, and ErrDamaged if it fails its checksum.
func ReadKeyFile(dir string) ([]byte, error) {
	content, err := os.ReadFile(filepath.Join(dir, KeyFileName))
	if err != nil {
		return nil, err
	}
	if len(content) < crc32.Size || binary.BigEndian.Uint32(content) != crc32.ChecksumIEEE(content[crc32.Size:]) {
		return nil, fmt.Errorf("%w: %s fails its checksum", ErrDamaged, KeyFileName)
	}
	return content[crc32.Size:], nil
}

// WriteKeyFile replaces the key file in dir with a CRC-32 and record, atomically. The caller must hold the profile.
func WriteKeyFile(dir string, record []byte) error {
	path := filepath.Join(dir, KeyFileName)
	file, err := os.OpenFile(path+tempSuffix, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(append(binary.BigEndian.AppendUint32(nil, crc32.ChecksumIEEE(record)), record...))
	if err = errors.Join(err, file.Sync(), file.Close()); err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		return errors.Join(err, os.Remove(file.Name()))
	}
	if directory, err := os.Open(dir); err == nil {
		_ = directory.Sync() // Windows cannot sync a directory
		directory.Close()
	}
	return nil
}

// MoveKeyFileToBackup moves the key file in dir into a new subdirectory, and returns that directory.
func MoveKeyFileToBackup(dir string) (string, error) {
	backupDir, err := os.MkdirTemp(dir, backupDirPrefix)
	if err != nil {
		return "", err
	}
	return backupDir, os.Rename(filepath.Join(dir, KeyFileName), filepath.Join(backupDir, KeyFileName))
}

// FindBackupsContaining returns the set-aside directories in dir that have a file with secret in it.
// It skips files that it cannot read.
func FindBackupsContaining(dir string, secret []byte) (backupDirs []string) {
	paths, _ := fs.Glob(os.DirFS(dir), backupDirPrefix+"*/*") // the pattern is valid
	for _, path := range paths {
		path = filepath.Join(dir, path)
		if content, _ := os.ReadFile(path); bytes.Contains(content, secret) {
			backupDirs = append(backupDirs, filepath.Dir(path))
		}
	}
	return slices.Compact(backupDirs)
}
