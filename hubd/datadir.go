package main

import (
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"

	"hotpotato/chain/sim"
	"hotpotato/internal/cli"
)

// stateDirectoryVariable is set by systemd for a unit with StateDirectory=, and by our container image.
const stateDirectoryVariable = "STATE_DIRECTORY"

// createDefaultDataDirectory returns the directory of the practice chain when --data is not given.
// Each port has one for each set of rules. An error says why the chain can be kept only in memory.
func createDefaultDataDirectory(listenAddress string, rules sim.Rules) (string, error) {
	address, err := net.ResolveTCPAddr("tcp", listenAddress)
	if err != nil {
		return "", err
	}
	if address.Port == 0 {
		return "", errors.New("port 0 has no default directory")
	}
	var parent string
	if directories := filepath.SplitList(os.Getenv(stateDirectoryVariable)); len(directories) > 0 {
		parent = directories[0]
	} else if parent, err = cli.ResolveProfileDir("", "hotpotato-hubd"); err != nil {
		return "", errors.Unwrap(err)
	}
	name := fmt.Sprintf("chain-%d", address.Port)
	if rules != sim.FreeRules {
		name += "-" + rules.String()
	}
	directory := filepath.Join(parent, name)
	if err := os.MkdirAll(directory, 0o700); err != nil {
		return "", err
	}
	return directory, nil
}

// resolveDataDirectory gives c.Data its default, and returns a line that tells the operator where the chain is kept.
func (c *command) resolveDataDirectory() string {
	var err error
	if c.Data == "" {
		c.Data, err = createDefaultDataDirectory(c.Listen, c.Rules)
	}
	if err != nil {
		return fmt.Sprintf("the practice chain (%s rules) is in memory, and a restart loses it: %v; keep it with --data", c.Rules, err)
	}
	return fmt.Sprintf("the practice chain (%s rules) is kept in %s", c.Rules, c.Data)
}
