package session

import (
	"context"
	"time"

	"hotpotato/chain/node"
	"hotpotato/session/accounts"
	"hotpotato/session/api"
	"hotpotato/session/notices"
)

const tickPeriod = time.Second

// run is the loop's goroutine.
func (p *Player) run() {
	ticker := time.NewTicker(tickPeriod)
	defer ticker.Stop()
	p.connectAll()
	for {
		p.finishTurn(time.Now())
		select {
		case input := <-p.loop.inputs:
			input()
		case event := <-p.hub.events:
			p.lobby.handleHubEvent(event, time.Now())
		case <-ticker.C:
			p.handleTick(time.Now())
		case <-p.loop.ctx.Done():
			p.disconnectAll()
			return
		}
		p.drainInputs()
	}
}

func (p *Player) connectAll() {
	p.inbox.removeIf(func(notice notices.Notice) bool { return notice.Topic == api.TopicUnguarded }) // it is raised again if still true
	p.wallet.Connect(accounts.Choice(p.profile.Wallet), p.profile.WalletMemory)
	for _, d := range p.sessions.drivers {
		d.start()
	}
	p.lobby.connectHub()
}

func (p *Player) disconnectAll() {
	for _, d := range p.sessions.drivers {
		d.unsubscribe()
	}
	p.hub.disconnect()
	p.views.bus.Close(context.Cause(p.loop.ctx))
}

func (p *Player) drainInputs() {
	for range maxTurnInputs {
		select {
		case input := <-p.loop.inputs:
			input()
		case event := <-p.hub.events:
			p.lobby.handleHubEvent(event, time.Now())
		default:
			return
		}
	}
}

// finishTurn keeps the one rule on which the money depends: nothing leaves before it is stored. The
// only exception is a spend that reveals nothing, which may defend a session when storing has failed.
func (p *Player) finishTurn(now time.Time) {
	if pausedAt, paused := p.pauses.checkTurn(now); paused {
		for _, d := range p.sessions.drivers {
			d.edit().DiscountPause(pausedAt, now)
		}
	}
	p.sessions.advanceDirty(now)
	p.profile.stage(p.committer)
	p.keys.stage()
	stored := p.committer.commit()
	if stored {
		p.keys.updateFiles(now)
		p.loop.afterCommit.runAll()
		for _, d := range p.sessions.dirty {
			d.sendOutbox(p.lobby.matchmaker.Lobby)
			d.updateTowers(now)
		}
		p.scanner.startDueScan(now)
		p.keyScanner.update(!p.scanner.running) // a session that is revived returns its own money
		p.lobby.seeds.startDueCheck(now)
	} else {
		for _, d := range p.sessions.dirty {
			d.push(d.session.TakeDefenses())
		}
	}
	if p.views.isOutdated {
		p.lobby.announcePresence()
	}
	p.publisher.publish(now)
	if stored {
		p.sessions.clearDirty()
	}
	p.loop.afterPublish.runAll()
}

func (p *Player) handleTick(now time.Time) {
	if p.options.Store.TakeoverRequested() {
		p.loop.stop(api.ErrTakenOver)
	}
	p.committer.isFileCheckDue = true
	if duration, slept := p.pauses.checkTick(now); slept {
		p.handleWake(duration)
	}
	for _, d := range p.sessions.drivers {
		d.edit().Tick(now)
		d.startDueTowerFetch(now)
	}
	p.lobby.router.restorer.startDueAttempts(now)
	p.lobby.matchmaker.Tick(now)
	p.lobby.applyEffects(now)
	p.wallet.Tick()
	p.lobby.announcePresence() // a polled balance may have become stale
}

// handleWake replaces the connections that a system suspend has killed, which would take a minute to time out.
func (p *Player) handleWake(duration time.Duration) {
	p.views.logf("woke after %v", duration.Round(time.Second))
	node.ResetConnections()
	p.towers.CloseIdleConnections()
	p.monitor.Restart()
	p.lobby.connectHub()
	for _, d := range p.sessions.drivers {
		d.subscribe()
		d.resetTowers()
		d.edit().HandleWake()
	}
}
