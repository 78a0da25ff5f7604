package main

import (
	"fmt"
	"time"

	"hotpotato/chain/sim"
	"hotpotato/games/spacepoker"
	"hotpotato/practice"
	"hotpotato/session"
	"hotpotato/session/api"
)

// A seat is one player's side of one session.
type seat struct {
	player    api.Player
	objects   *api.Cache
	sessionID string
}

// raise waits for the seat's turn, raises by one unit or calls if the round is capped, and returns
// the time of the action.
func (s seat) raise() time.Time {
	table := must(api.Await(ctx, s.objects, func(t api.Table) bool { return t.Session == s.sessionID && t.ActionRequired }))
	action := spacepoker.Raise(1)
	if table.View.(spacepoker.View).MinRaise > 1 {
		action = spacepoker.Call
	}
	start := time.Now()
	check(s.player.Do(ctx, api.Play{State: table.State, Action: action}))
	return start
}

// benchmarkMoves reports under name the time from an opponent's raise to our screen, through a hub
// on loopback. The opponents at tableCount tables raise in turn, and the last table is selected.
func benchmarkMoves(w *window, dir, name string, tableCount int) *window {
	venue := must(practice.OpenEnvironment(sim.Options{}))
	w, _ = w.replace(dir+"/us", func() (api.Player, error) {
		return venue.OpenPlayer(ctx, "Us", session.Options{Dir: dir + "/us", MaxTables: tableCount})
	})
	w.waitForText("Us")
	us := w.Player()
	objects := api.Watch(us)
	var ours, theirs []seat
	for i := range tableCount {
		alias := formatAlias(i)
		opponent := must(venue.OpenPlayer(ctx, alias, session.Options{Dir: dir + "/" + alias}))
		defer func() { check(opponent.Close()) }()
		w.runOnMain(func() { w.openTab("2") }) // so that the new table is selected
		local, remote := openTable(seat{player: us, objects: objects}, seat{player: opponent, objects: api.Watch(opponent)})
		ours, theirs = append(ours, local), append(theirs, remote)
	}
	for range 1 + 8/tableCount { // a hand has 20 such moves
		for _, local := range ours {
			local.raise()
		}
		w.waitForText("Thinking")
		for i, remote := range theirs {
			text := formatAlias(i) + "\nYour turn" // in the strip
			if i == tableCount-1 {
				text = "Your turn:" // at the selected table
			}
			time.Sleep(500 * time.Millisecond) // for any animation to end
			start := remote.raise()
			w.waitForText(text)
			report(name, time.Since(start), "ns/op")
		}
	}
	return w
}

func formatAlias(tableIndex int) string { return fmt.Sprint("Them", tableIndex) }

// openTable starts a session and a hand of Space Poker, and returns both seats on local's turn.
func openTable(local, remote seat) (seat, seat) {
	isFree := func(hub api.Hub) bool { return hub.UnavailableReason == "" }
	must(api.Await(ctx, local.objects, isFree))
	id := must(api.Await(ctx, remote.objects, isFree)).Me.ID
	must(api.Await(ctx, local.objects, func(p api.LobbyPlayer) bool { return p.ID == id && p.UnavailableReason == "" }))
	first := &api.HandTerms{Game: spacepoker.Name, Stake: 1000, Unit: 1}
	check(local.player.Do(ctx, api.SendChallenge{Player: id, Terms: api.SessionTerms{MyBuyIn: 1000}, First: first}))
	check(remote.player.Do(ctx, api.AnswerChallenge{ID: must(api.Await[api.Challenge](ctx, remote.objects, nil)).ID, Accept: true}))
	check(remote.player.Do(ctx, api.Answer{Choice: must(api.Await[api.Choice](ctx, remote.objects, nil)).ID, Option: api.Yes}))

	remote.sessionID = must(api.Await[api.Table](ctx, remote.objects, nil)).Session
	local.sessionID = must(api.Await(ctx, local.objects, func(d api.Dashboard) bool { return d.Peer.ID == id })).Session
	time.Sleep(2 * time.Second) // for the automatic moves before the first bet, and the deal's animation
	if api.Current[api.Table](remote.player).ActionRequired {
		remote.raise()
	}
	return local, remote
}
