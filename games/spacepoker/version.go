package spacepoker

import (
	_ "embed"

	"hotpotato/engine/clvm"
	"hotpotato/engine/protocol"
	"hotpotato/engine/referee"
	"hotpotato/games"
)

var (
	//go:embed spacepoker.hex
	validatorHexV1 string
	//go:embed spacepoker_v2.hex
	validatorHexV2 string

	validators = [...]*clvm.Node{
		referee.V1: clvm.MustParseHex(validatorHexV1),
		referee.V2: clvm.MustParseHex(validatorHexV2),
	}
)

// Validator implements referee.Rules.
func (g Game) Validator() *clvm.Node { return validators[g.Version] }

// WithVersion implements games.Game.
func (Game) WithVersion(version referee.Version) games.Game { return Game{version} }

// SelectRules implements protocol.VersionedRules.
func (Game) SelectRules(version *protocol.Version) (referee.Rules, bool) {
	return Game{version.Rules}, true
}
