package session

import (
	"slices"
	"time"

	"hotpotato/hubclient"
	"hotpotato/session/api"
	"hotpotato/session/table"
	"hotpotato/session/towers"
	"hotpotato/tower"
)

// maxTowers bounds the towers in the settings.
const maxTowers = 4

// parseTowerURLs returns each address once, in its canonical form.
func parseTowerURLs(addresses []string) (urls []string, err error) {
	for _, text := range addresses {
		address, err := hubclient.ParseAddress(text)
		if err != nil {
			return nil, api.RefuseField("towers", "%.80q is not a watchtower's address: %v", text, err)
		}
		if !slices.Contains(urls, address.Origin()) {
			urls = append(urls, address.Origin())
		}
	}
	if len(urls) > maxTowers {
		return nil, api.RefuseField("towers", "there can be at most %d watchtowers, got %d", maxTowers, len(urls))
	}
	return urls, nil
}

// listTowerURLs may repeat a tower.
func (s *services) listTowerURLs() []string {
	urls := slices.Concat(s.options.Towers, s.profile.Settings.Towers)
	if len(s.options.Towers) == 0 && s.profile.Hub != "" && !s.profile.Settings.SkipHubTower {
		urls = append(urls, s.profile.Hub)
	}
	return urls
}

// selectTowers must follow a change of the hub or the settings.
func (d *driver) selectTowers() {
	if d.towers == nil {
		return
	}
	if d.uploader == nil {
		d.uploader = towers.NewUploader[table.TowerRevision](d.towers, d.handleTowerResult)
	}
	d.uploader.SetURLs(d.listTowerURLs())
	d.edit().Tower = table.TowerStatus(d.uploader.Status())
}

// resetTowers is for a wake from sleep, after which no acknowledgement is recent.
func (d *driver) resetTowers() {
	if d.uploader != nil {
		d.uploader.Reset()
		d.selectTowers()
	}
}

// updateTowers must follow a successful commit, or a tower could break a latch that we cannot answer.
func (d *driver) updateTowers(now time.Time) {
	if s := d.session; d.uploader != nil && s.NeedsTower() {
		d.uploader.SendDue(now, s.ComputeTowerRevision(), d.buildTowerUpload)
	}
}

func (d *driver) buildTowerUpload() towers.Upload {
	registration, state := d.session.BuildTowerUpdate()
	sealedState, err := d.session.SealState(state)
	if err != nil {
		d.logf("the watchtower gets no copy of state %d: %v", state.Sequence, err)
	}
	return towers.Upload{
		Channel: tower.Channel{Puzzle: registration.Puzzle, Coin: registration.Coin, Side: int(registration.Side)},
		Key:     registration.Key,
		Update:  tower.Update{Proof: state.Proof(), SealedState: sealedState, Backup: d.session.SealedBackup()},
	}
}

func (d *driver) handleTowerResult(url string, previous, current towers.Status) {
	if !d.session.NeedsTower() {
		return
	}
	d.edit().Tower = table.TowerStatus(d.uploader.Status())
	switch {
	case current.IsAcknowledged && !previous.IsAcknowledged:
		d.logf("the watchtower at %s has state %d", url, current.Sequence)
	case current.Err != nil && previous.Err == nil:
		d.logf("no cover from a watchtower at %s: %v", url, current.Err)
	}
}
