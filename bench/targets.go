package main

import "strconv"

// A benchmarkGroup is one command, and the figures to take from its output.
type benchmarkGroup struct {
	name    string
	command []string
	rows    []reportRow
}

func goTestCommand(pattern string, arguments ...string) []string {
	return append([]string{"go", "test", "-p=1", "-timeout=0", "-run=^$", "-bench=" + pattern}, arguments...)
}

func (c *command) listGroups() []benchmarkGroup {
	return []benchmarkGroup{
		{"engine", goTestCommand("Selfplay", "-count=5", "-benchtime=1x", "./bench", "-shared="+c.Shared), engineRows()},
		{"chain", goTestCommand("OnChain", "-benchtime=1x", "./bench"), []reportRow{
			{"On chain: a close", "OnChain/v2 close", "million", 13},
			{"On chain: a whole clean session, with fee spends and sweeps", "OnChain/v2 session", "million", 68},
			{"On chain: unroll, finish, one move and a timeout", "OnChain/v2 dispute", "million", 80},
			{"On chain: leaving with both online and the hub gone", "OnChain/v2 blocks", "blocks", 10},
		}},
		{"long", goTestCommand("LongSession", "-cpu=1", "-benchtime=1x", "./bench", "-hands="+strconv.Itoa(c.Hands)), []reportRow{
			{"Long session: hands to a clean close", "LongSession hands", "hands", 0},
			{"Long session: CPU of the last hands over the first", "LongSession slowdown", "times", 1.1},
			{"Long session: heap after the first hands", "LongSession first-MB", "MB", 0},
			{"Long session: heap at the end", "LongSession last-MB", "MB", 0},
			{"Long session: live state, at most", "LongSession state-kB", "kB", 16},
			{"Long session: objects on the bus after the first hands", "LongSession first-objects", "objects", 0},
			{"Long session: objects on the bus at the end", "LongSession last-objects", "objects", 0},
			{"Long session: history a game", "LongSession history-kB", "kB", 1},
		}},
		{"house", goTestCommand("House|SharedCommits", "-benchtime=1x", "./playd", "-visitors=500", "-playd=../bin/playd"), []reportRow{
			{"House: CPU a hand at one table", "House/single ns/hand", "Y", 0},
			{"House: CPU a hand at 500 tables, over that", "House/full slowdown", "times", 1.5},
			{"House: resident memory a table", "House/full kB/table", "kB", 200},
			{"House: node calls a block at one table", "House/single calls/block", "calls", 0},
			{"House: node calls a block at 50 tables", "House/fifty calls/block", "calls", 0},
			{"House: node calls a block at 500 tables, over that", "House/full call-growth", "times", 1},
			{"House: commits a hand at one table", "SharedCommits/single commits/hand", "commits", 0},
			{"House: commits a hand at 50 tables", "SharedCommits/fifty commits/hand", "commits", 0},
			{"House: a sync of this disk", "House/single ns/sync", "ms", 0},
			{"House: 50 tables against one, on this disk", "House/fifty speedup", timesAsFast, 0},
			{"House: the same, with 2 ms added to each commit", "SharedCommits/fifty speedup", timesAsFast, 5},
		}},
		{"tower", goTestCommand("^BenchmarkTower$", "-benchtime=1x", "./tower"), []reportRow{
			{"Tower of 100,000 channels: checking a block of 1,000 spends", "Tower ns/block", "ms", 1000},
			{"Tower: node calls for that block", "Tower calls/block", "calls", 0},
			{"Tower: those calls, over a tower of 100 channels", "Tower call-growth", "times", 1},
			{"Tower: disk a channel, without its backup", "Tower disk-kB", "kB", 1},
			{"Tower: heap a channel", "Tower heap-kB", "kB", 1},
			{"Tower: start to first check", "Tower ns/start", "s", 0},
		}},
		{"other", goTestCommand("LargeProfile|SixteenGames|CatchUp|ManyChannels|FiveHundredRaises|RoundTrip|HouseBots",
			"./bench", "./games/spacepoker", "./session/stdio"), []reportRow{
			{"Opening a profile of 100,000 hands", "LargeProfile/open ns/op", "ms", 0},
			{"playd history of 100,000 hands", "LargeProfile/history ns/op", "s", 0},
			{"16 games at once, a game", "SixteenGames ns/game", "ms", 0},
			{"Space Poker hand of 500 raises, rules and tables", "FiveHundredRaises ns/op", "ms", 0},
			{"Catching up on a dispute after 10,000 blocks", "CatchUp ns/op", "ms", 0},
			{"Round trip through stdio", "RoundTrip ns/op", "µs", 0},
			{"House bot's slowest decision: calpoker", "HouseBots/calpoker ns/slowest", "ms", 50},
			{"House bot's slowest decision: spacepoker", "HouseBots/spacepoker ns/slowest", "ms", 50},
			{"House bot's slowest decision: krunk", "HouseBots/krunk ns/slowest", "ms", 50},
			{"200 channels through one hub, CPU a hand", "ManyChannels ns/hand", "Y", 0},
		}},
		{"window", []string{"xvfb-run", "--auto-servernum", "--server-args=-screen 0 1280x900x24", "bin/windowbench"}, []reportRow{
			{"Window: launch to first card", "FirstCard ns/op", "s", 3},
			{"Window: a move to the opponent's screen", "Move ns/op", "ms", 50},
			{"Four tables in the window: a move to the screen", "FourTables ns/op", "ms", 50},
			{"Window: resume to table", "Resume ns/op", "s", 0.3},
			{"Window: memory at a table", "Memory first-MB", "MB", 220},
			{"Window: memory after 1,000 hands", "Memory last-MB", "MB", 220},
			{"Window: idle at a table", "Idle percent", "% of a core", 1},
			{"Window: history of 100,000 hands opens", "History/open ns/op", "ms", 100},
			{"Window: that history scrolls", "History/scroll ns/op", "ms", 100},
			{"Window: that history filters", "History/filter ns/op", "ms", 100},
			{"Window: lobby of 5,000 opens", "Lobby/open ns/op", "ms", 100},
			{"Window: that lobby scrolls", "Lobby/scroll ns/op", "ms", 100},
			{"Window: that lobby filters", "Lobby/filter ns/op", "ms", 100},
		}},
		{"hub", goTestCommand("^BenchmarkHub", "-count=3", "-benchtime=1x", "./bench", "-shared="+c.Shared), []reportRow{
			{"Hub: CPU a message, 300 B ping-pong", "Hub/relay/pingpong300 B", "B", 1.3},
			{"Hub: CPU a message, 300 B window", "Hub/relay/window300 B", "B", 1.3},
			{"Hub: CPU a message, 64 KiB window", "Hub/relay/window65536 B", "B", 1.3},
			{"Hub: the first of those, in time", "Hub/relay/pingpong300 ns/message", "µs", 0},
			{"Hub: 300 players all see all", "Hub/lobby/300 s", "s", 0.5},
			{"Hub: 1,000 players all see all", "Hub/lobby/1000 s", "s", 1},
			{"Hub: an idle socket, of 5,000", "Hub/idle KiB", "KiB", 10},
			{"Hub: the same under TLS", "HubUnderTLS KiB", "KiB", 0},
			{"Hub: CPU a message between two nodes, both together", "HubCluster nodes-ns/message", "µs", 0},
			{"Hub: NATS's CPU for that message", "HubCluster nats-ns/message", "µs", 0},
			{"Hub: sockets held, of 20,000 if the limit on open files allows", "Hub/most sockets", "sockets", 0},
			{"Hub: memory with that many", "Hub/most MiB", "MiB", 0},
		}},
	}
}

func engineRows() (rows []reportRow) {
	for _, game := range []struct {
		name                             string
		inMemory, stored, updates, bytes float64
	}{
		{"calpoker", 1.22, 3.7, 7, 2.2},
		{"spacepoker", 1.9, 5.9, 14, 4.2},
		{"krunk", 3.9, 11.8, 14, 7.2},
	} {
		name := "Selfplay/" + game.name
		rows = append(rows,
			reportRow{game.name + ": CPU a hand, in memory", name + "/memory Y/hand", "Y", game.inMemory},
			reportRow{game.name + ": CPU a hand, with hub, sockets and SQLite", name + "/stored Y/hand", "Y", game.stored},
			reportRow{game.name + ": updates a hand", name + "/stored updates/hand", "updates", game.updates},
			reportRow{game.name + ": bytes between players a hand", name + "/stored kB/hand", "kB", game.bytes})
	}
	return rows
}
