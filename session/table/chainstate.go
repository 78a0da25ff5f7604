package table

import (
	"time"

	"hotpotato/session/api"
	"hotpotato/session/notices"
)

const (
	// unreadableAlarmDelay is how long the chain may be unreadable before the player is alarmed.
	unreadableAlarmDelay = 30 * time.Second
	// coinRecheckPeriod is how often the chain is read afresh while a coin is missing.
	coinRecheckPeriod = 10 * time.Second
)

// ChainState is what a session knows of its chain source.
type ChainState struct {
	// Height is that of the last snapshot, and BlockTime the average time between blocks. Both are 0
	// before the first.
	Height    uint32
	BlockTime time.Duration
	// Problem is why the last read failed, or empty.
	Problem string
	// Gone says that the source of a play-money session now serves another chain.
	Gone bool

	observed        bool // a snapshot has come from the present source
	unreadableSince time.Time
	alarmed         bool
	recheckedAt     time.Time
}

func (c *ChainState) recordSnapshot(effects *Effects, height uint32, blockTime time.Duration) {
	if c.Problem != "" {
		effects.logf("the chain can be read again")
	}
	if c.alarmed {
		effects.retract(api.TopicUnguarded)
	}
	*c = ChainState{Height: height, BlockTime: blockTime, observed: true, recheckedAt: c.recheckedAt}
}

// recordError reports whether err is a new problem. It alarms the player only if isMoneyAtRisk.
func (c *ChainState) recordError(effects *Effects, err error, isMoneyAtRisk bool, now time.Time) (isNew bool) {
	if c.Gone = false; c.Problem == "" {
		c.unreadableSince = now
	}
	if !c.alarmed && isMoneyAtRisk && now.Sub(c.unreadableSince) >= unreadableAlarmDelay {
		c.alarmed = true
		effects.notify(notices.Notice{Kind: notices.ChainUnreadable, Err: err})
	}
	if c.Problem == err.Error() {
		return false
	}
	c.Problem = err.Error()
	effects.logf("the chain cannot be read: %v", err)
	return true
}

func (c *ChainState) reportMissingCoin(effects *Effects, isMissing bool, now time.Time) {
	if isMissing {
		effects.notify(notices.Notice{Kind: notices.CoinMissing})
		c.requestRecheck(effects, now)
	} else {
		effects.retract(api.TopicCoinMissing)
		effects.logf("the chain source shows every coin again")
	}
}

// requestRecheck asks for the chain to be read afresh, at most once in coinRecheckPeriod.
func (c *ChainState) requestRecheck(effects *Effects, now time.Time) {
	if now.Sub(c.recheckedAt) >= coinRecheckPeriod {
		c.recheckedAt, effects.RecheckChain = now, true
	}
}
