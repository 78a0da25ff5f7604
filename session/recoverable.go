package session

import (
	"context"
	"maps"
	"slices"

	"hotpotato/chain"
	"hotpotato/engine/chia"
	"hotpotato/engine/fees"
	"hotpotato/session/table"
)

// findRecoverable returns the sessions that have an unspent channel coin, an unspent unroll coin, or
// an unspent coin at their key that is not dust. The number of calls to source does not depend on
// len(sessions).
func findRecoverable(ctx context.Context, source chain.Source, network chia.Network, sessions []table.Archived) ([]table.Archived, error) {
	if _, err := chain.ReadSyncedPeak(ctx, source, network); err != nil {
		return nil, err
	}
	byKey, byChannelCoin := map[chia.Hash]*table.Archived{}, map[chia.Hash]*table.Archived{}
	for i := range sessions {
		archived := &sessions[i]
		byKey[archived.Channel.KeyPuzzleHash] = archived
		if id := archived.Channel.ChannelCoin; id != (chia.Hash{}) {
			byChannelCoin[id] = archived
		}
	}
	keyCoins, err := source.CoinsByPuzzleHash(ctx, slices.Collect(maps.Keys(byKey)))
	if err != nil {
		return nil, err
	}
	channelCoinIDs := slices.Collect(maps.Keys(byChannelCoin))
	channelCoins, err := source.CoinsByID(ctx, channelCoinIDs)
	if err != nil {
		return nil, err
	}
	children, err := source.CoinsByParent(ctx, channelCoinIDs)
	if err != nil {
		return nil, err
	}

	found := map[*table.Archived]bool{}
	for _, coin := range slices.DeleteFunc(keyCoins, isSpent) {
		if !fees.NewSchedule(network, 0).IsDust(coin.Amount) {
			found[byKey[coin.PuzzleHash]] = true
		}
	}
	for _, coin := range slices.DeleteFunc(channelCoins, isSpent) {
		found[byChannelCoin[coin.ID()]] = true
	}
	for _, coin := range slices.DeleteFunc(children, isSpent) {
		if parent := byChannelCoin[coin.Parent]; parent != nil && coin.Amount > 0 && !slices.Contains(parent.Channel.PayoutPuzzleHashes, coin.PuzzleHash) {
			found[parent] = true
		}
	}
	var recoverable []table.Archived
	for i := range sessions {
		if found[&sessions[i]] {
			recoverable = append(recoverable, sessions[i])
		}
	}
	return recoverable, nil
}

func isSpent(coin chia.CoinRecord) bool { return coin.Spent != 0 }
