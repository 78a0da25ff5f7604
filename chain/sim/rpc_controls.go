package sim

import (
	"context"
	"errors"
	"fmt"

	"hotpotato/chain/rpc"
	"hotpotato/engine/chia"
)

const (
	maxBlocksPerCall            = 10_000
	blockReward      chia.Mojos = 2e12
)

var errTooManyBlocks = fmt.Errorf("one call adds at most %d blocks", maxBlocksPerCall)

func (n *Node) faucet(ctx context.Context, grant rpc.FaucetRequest) (rpc.Empty, error) {
	return rpc.Empty{}, n.Faucet(ctx, grant)
}

func (n *Node) waitForBlock(ctx context.Context, wait rpc.WaitRequest) (rpc.WaitReply, error) {
	ctx, cancel := context.WithTimeout(ctx, rpc.LongPollTimeout)
	defer cancel()
	if err := n.AwaitBlock(ctx, wait.Last); errors.Is(err, errStopped) {
		return rpc.WaitReply{}, err
	}
	return rpc.WaitReply{Peak: n.core.Tip().Hash}, nil
}

// farmBlock pays all its rewards as one coin, in the first transaction block.
func (n *Node) farmBlock(_ context.Context, farm rpc.FarmRequest) (rpc.NewPeak, error) {
	blocks := uint32(1)
	if farm.Blocks != nil {
		blocks = *farm.Blocks
	}
	if blocks > maxBlocksPerCall {
		return rpc.NewPeak{}, errTooManyBlocks
	}
	if farm.Address != "" && blocks > 0 {
		puzzleHash, err := n.core.network.ParseAddress(farm.Address)
		if err != nil {
			return rpc.NewPeak{}, err
		}
		n.core.Faucet(puzzleHash, blockReward*chia.Mojos(blocks))
	}
	err := n.farm(blocks, farm.AllTx == nil || *farm.AllTx)
	return rpc.NewPeak{Height: n.core.Tip().Height}, err
}

func (n *Node) reorgBlocks(_ context.Context, reorg rpc.ReorgRequest) (rpc.NewPeak, error) {
	if reorg.Extra > maxBlocksPerCall {
		return rpc.NewPeak{}, errTooManyBlocks
	}
	err := n.Reorg(reorg.Depth, reorg.Extra)
	return rpc.NewPeak{Height: n.core.Tip().Height}, err
}

func (n *Node) revertBlocks(_ context.Context, revert rpc.RevertRequest) (rpc.NewPeak, error) {
	c := n.core
	c.mu.Lock()
	defer c.mu.Unlock()
	err := n.commitUpdate(c.planFork(revert.Depth, 0))
	return rpc.NewPeak{Height: c.ledger.height}, err
}

func (n *Node) setAutoFarming(_ context.Context, auto rpc.AutoFarmRequest) (rpc.AutoFarmStatus, error) {
	if auto.Enabled == nil {
		return rpc.AutoFarmStatus{}, newMissingFieldFailure("auto_farm")
	}
	n.SetAutoFarming(*auto.Enabled)
	return rpc.AutoFarmStatus{Enabled: *auto.Enabled}, nil
}
