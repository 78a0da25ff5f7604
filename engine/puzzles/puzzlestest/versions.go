package puzzlestest

import (
	"slices"

	"hotpotato/engine/chia"
	"hotpotato/engine/puzzles"
)

// A version is the fixtures with the puzzles of one protocol version. Its methods build the cases.
type version struct {
	channel     puzzles.Channel
	game        puzzles.Referee
	launcher    puzzles.Launcher
	channelCoin chia.Coin
}

func newVersion(set *puzzles.Set) version {
	v := version{channel: Channel, game: NewGame}
	v.channel.Set, v.game.Set = set, set
	v.launcher = puzzles.Launcher{Set: set, Parent: keyedCoin.ID(), Channel: v.channel.Output()}
	v.channelCoin = v.launcher.ChannelCoin()
	return v
}

func (v version) isV1() bool { return v.channel.Set.IsV1() }

// Cases is every honest spend, the forgeries of each, and the rules of each puzzle, in every version.
func Cases() []Case { return listForEachVersion(version.listCases) }

// ListValidCases is each kind of spend, made properly, in every version.
func ListValidCases() []Case { return listForEachVersion(version.listValidCases) }

func listForEachVersion(list func(version) []Case) (cases []Case) {
	for _, set := range []*puzzles.Set{puzzles.V1, puzzles.V2} {
		for _, c := range list(newVersion(set)) {
			c.Set = set
			cases = append(cases, c)
		}
	}
	return cases
}

func (v version) listCases() (cases []Case) {
	valid := v.listValidCases()
	for _, honest := range valid {
		cases = slices.Concat(cases, []Case{honest},
			honest.badSignatures(valid), honest.changedParts(), v.badShapes(honest), honest.badBranches(valid))
	}
	cases = slices.Concat(cases, v.launchRules(), v.unrollRules(), v.finishRules(), v.preemptRules(), v.stateForgeries(),
		v.moveRules(), v.splitRules(), v.slashRules())
	if v.isV1() {
		return cases
	}
	return slices.Concat(cases, v.closeFeeRules(), v.agreeRules(), v.latchedFinishRules(), v.releaseRules(), v.breakRules())
}
