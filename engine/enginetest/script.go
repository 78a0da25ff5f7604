package enginetest

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/stretchr/testify/require"

	"hotpotato/chain/sim"
	"hotpotato/engine"
	"hotpotato/engine/chia"
	"hotpotato/engine/protocol"
	"hotpotato/engine/puzzles"
	"hotpotato/engine/referee"
)

// RunScript runs a scenario for two players of Steps, one command a line; # starts a comment. The
// commands are those of script.runCommand, for the table, and of script.runPlayerCommand, which
// start with "a" or "b". watch, if not nil, is given each table's chain before it is used.
//
// A line that starts with "v1:" or "v2:" runs only in that version, and the command "end" ends the script.
func RunScript(t T, text string, version *protocol.Version, watch func(*sim.Chain)) {
	s := &script{version: version, watch: watch}
	prefix := "v" + strings.TrimPrefix(version.Name, "hotpotato/") + ":"
	for i, line := range strings.Split(text, "\n") {
		line, _, _ = strings.Cut(line, "#")
		if words := strings.Fields(strings.TrimPrefix(line, prefix)); len(words) > 0 && !strings.HasSuffix(words[0], ":") {
			if words[0] == "end" {
				return
			}
			s.t = lineReporter{t, fmt.Sprintf("line %d: %s", i+1, line)}
			if s.Table != nil {
				s.Table.t = s.t
			}
			s.runCommand(words[0], words[1:])
		}
	}
}

// lineReporter names the script's line in a failure.
type lineReporter struct {
	T
	line string
}

func (a lineReporter) Errorf(format string, args ...any) {
	a.T.Errorf("%s\n%s", a.line, fmt.Sprintf(format, args...))
}

type script struct {
	*Table
	t       T
	version *protocol.Version
	watch   func(*sim.Chain)
	backups map[*Player]map[string][]byte
	states  map[*Player]puzzles.SignedState
}

func (s *script) runCommand(command string, args []string) {
	switch command {
	case "table":
		s.newTable(args)
	case "open":
		s.Open()
	case "deliver":
		s.Deliver()
	case "farm":
		s.Farm(int(s.parseNumber(args[0])))
	case "skip": // blocks that no player sees one by one
		s.Chain.Farm(uint32(s.parseNumber(args[0])))
		s.ObserveChain()
	case "farm-without-tx":
		s.Chain.FarmWithoutTx(uint32(s.parseNumber(args[0])))
		s.ObserveChain()
	case "reorg":
		s.Chain.Reorg(uint32(s.parseNumber(args[0])), 1)
		s.ObserveChain()
	case "congest":
		s.Chain.SetCongestion(float64(s.parseNumber(args[0])))
	case "until":
		s.RunUntil(func() bool { return s.findMismatch(s.findPlayer(args[0]), args[1:]) == "" })
	case "finish":
		s.Finish()
	default:
		p := s.findPlayer(command)
		s.runPlayerCommand(p, args[0], args[1:])
		p.Step()
	}
}

// newTable begins a new table. Its settings are: mainnet, buy-in=N, reserve=N, fee=N, and for one side,
// a=WALLET or b=WALLET, where WALLET is sends or prompts, and a-tower=MODE or b-tower=MODE.
func (s *script) newTable(args []string) {
	settings := map[string]string{"buy-in": "1000", "fee": "0"}
	for _, arg := range args {
		name, value, _ := strings.Cut(arg, "=")
		settings[name] = value
	}
	buyIn, timeout, rules := chia.Mojos(s.parseNumber(settings["buy-in"])), uint32(15), sim.FreeRules
	if _, mainnet := settings["mainnet"]; mainnet {
		timeout, rules = 60, sim.MainnetRules
	}
	modes := map[string]WalletMode{"sends": Sends, "prompts": Prompts}
	s.Table = New(s.t, Options{
		Version: s.version, Towers: [2]TowerMode{TowerMode(settings["a-tower"]), TowerMode(settings["b-tower"])},
		Rules: rules, Wallets: [2]WalletMode{modes[settings["a"]], modes[settings["b"]]},
		Terms: engine.Terms{Stakes: [2]chia.Mojos{buyIn, buyIn}, ChannelTimeout: 15, UnrollTimeout: timeout},
		Configure: func(c *engine.Config) {
			c.MinFee = chia.Mojos(s.parseNumber(settings["fee"]))
			if reserve, ok := settings["reserve"]; ok {
				c.FeeReserve = chia.Mojos(s.parseNumber(reserve))
			}
		},
	})
	s.backups, s.states = map[*Player]map[string][]byte{}, map[*Player]puzzles.SignedState{}
	if s.watch != nil {
		s.watch(s.Chain)
	}
}

func (s *script) runPlayerCommand(p *Player, verb string, args []string) {
	commands := map[string]func(){
		"stops":                  func() { p.Stopped = true },
		"resumes":                func() { p.Stopped = false; p.ObserveChain() },
		"drops-pushes":           func() { p.DropsPushes = true },
		"sends-pushes":           func() { p.DropsPushes = false; p.ObserveChain() },
		"receives":               func() { require.True(s.t, p.ReceiveNext(), "no message is waiting") },
		"receives-while-stopped": func() { require.NoError(s.t, p.Receive(p.Inbox[0])); p.Inbox = p.Inbox[1:] },
		"drops-messages":         func() { p.Inbox = nil },
		"restarts":               func() { p.Restart(); p.ObserveChain() },
		"backs-up":               func() { s.backups[p] = p.Records() },
		"restores":               func() { p.RestoreFrom(s.backups[p]); p.Journal = NewJournal(p.Channel); p.ObserveChain() },
		"marks-data-loss":        p.MarkPossibleDataLoss,
		"updates-tower":          p.UpdateTower,
		"gets-covered":           p.GetCovered,
		"consents":               func() { require.NoError(s.t, p.ConsentToUnroll()) },
		"pauses":                 func() { p.SetPaused(true) },
		"unpauses":               func() { p.SetPaused(false) },
		"force-closes":           p.ForceClose,
		"closes":                 func() { require.NoError(s.t, p.Close()) },
		"accepts":                func() { require.NoError(s.t, p.Accept(s.firstProposalID(p))) },
		"cancels":                func() { require.NoError(s.t, p.Cancel(s.firstProposalID(p))) },
		"proposes":               func() { s.propose(p, "steps", args) },
		"proposes-second":        func() { s.propose(p, "steps-second", args) }, // the peer moves first
		"accepts-and-folds":      func() { require.NoError(s.t, p.Accept(s.firstProposalID(p))); s.play(p, []string{"fold"}) },
		"plays":                  func() { s.play(p, args) },
		"approves-payment":       func() { p.Approve(p.Request.Amount - chia.Mojos(s.parseNumber(append(args, "0")[0]))) }, // less this amount
		"rejects-payment":        func() { p.HandlePaymentFailure("declined", true) },
		"pushes-peer-payment":    func() { s.Chain.Submit(p.peer.Payment) },
		"repeats-peer-push":      func() { s.Chain.Submit(p.peer.Pushed[len(p.peer.Pushed)-1].Bundle) },
		"is-pinned":              func() { s.Pin(p.Pushed[len(p.Pushed)-1].Bundle) }, // a third party joins a coin to its last push
		"double-spends":          p.SpendWalletCoin,
		"sees-no-coins":          func() { p.Source.Hide = func(chia.CoinRecord) bool { return true } },
		"sees-all-coins":         func() { p.Source.Hide = nil },
		"sees-fee-rate":          func() { p.Source.Estimate = new(float64(s.parseNumber(args[0]))) },
		"saves-state":            func() { s.states[p] = s.introspect(p).PeerSignedState },
		"publishes-saved-state":  func() { p.PublishState(s.states[p]) },
		"has":                    func() { require.Empty(s.t, s.findMismatch(p, args), "%+v", p.Status()) },
	}
	require.Contains(s.t, slices.Collect(maps.Keys(commands)), verb)
	commands[verb]()
}

// propose takes a stake, and optionally the number of games.
func (s *script) propose(p *Player, game string, args []string) {
	terms := referee.Terms{Game: game, Stake: chia.Mojos(s.parseNumber(args[0])), Timeout: p.Config.Terms.UnrollTimeout}
	if len(args) > 1 {
		terms.Unit = terms.Stake / chia.Mojos(s.parseNumber(args[1]))
	}
	_, err := p.Propose(terms)
	require.NoError(s.t, err)
}

// play takes an action, and optionally the index of its game among the live ones.
func (s *script) play(p *Player, args []string) {
	games, index := p.Games(), s.parseNumber(append(args, "0")[1])
	require.Less(s.t, index, uint64(len(games)), "no such game is live")
	require.NoError(s.t, p.ApplyGameAction(games[index].ID, referee.Action{Name: args[0]}))
}

// findMismatch describes the first of these name=value, name>number or name<number assertions that is false.
func (s *script) findMismatch(p *Player, assertions []string) string {
	known := p.listProperties()
	for _, assertion := range assertions {
		at := strings.IndexAny(assertion, "=<>")
		require.Positive(s.t, at, "%q is not an assertion", assertion)
		require.Contains(s.t, known, assertion[:at])
		actual, expected := fmt.Sprint(known[assertion[:at]]), assertion[at+1:]
		if assertion[at] == '=' && actual != expected ||
			assertion[at] == '>' && s.parseNumber(actual) <= s.parseNumber(expected) ||
			assertion[at] == '<' && s.parseNumber(actual) >= s.parseNumber(expected) {
			return fmt.Sprintf("expected %s, got %s", assertion, actual)
		}
	}
	return ""
}

func (p *Player) listProperties() map[string]any {
	status := p.Status()
	var endings, answers []string
	for _, id := range slices.Sorted(maps.Keys(p.EndedGames)) {
		endings = append(endings, string(p.EndedGames[id].Result.Ending))
	}
	for _, answer := range p.EndedProposals {
		name := [...]string{"unwanted", "too-short", "cannot-pay", "too-many-games", "too-many-proposals", "leaving", "unsupported"}[answer.Reason]
		if answer.Accepted {
			name = "accepted"
		}
		answers = append(answers, name)
	}
	var last engine.Push
	if len(p.Pushed) > 0 {
		last = p.Pushed[len(p.Pushed)-1]
	}
	return map[string]any{
		"phase": status.Phase, "awaits": status.Wait.What, "blocks-left": int64(status.Wait.Until) - int64(p.table.Chain.Tip().TxHeight),
		"balance": uint64(status.LocalBalance), "in-play": uint64(status.InPlay), "potato": status.HasPotato, "updates": status.UpdateCount,
		"payout": uint64(status.Payout), "fees": uint64(status.Fees), "loss": uint64(status.Loss), "fee-underpaid": status.FeeUnderpaid,
		"reserve": uint64(status.ReserveBalance), "reserve-low": status.ReserveLow, "top-ups": p.TopUpCount,
		"unclaimed": uint64(status.Unclaimed), "coin-missing": status.CoinMissing, "safe-to-leave": status.SafeToLeave,
		"payment-may-arrive": status.PaymentMayArrive, "latch-broken": status.LatchBroken, "needs-consent": status.NeedsConsent,
		"covered": p.Coverage().Covered, "at-risk": uint64(p.Coverage().AtRisk), "reserve-coins": p.countReserveCoins(),
		"resolved": status.Resolved, "funds-returned": status.FundsReturned, "finalized": status.Finalized, "profit": p.Profit(),
		"games": len(p.Games()), "endings": strings.Join(endings, ","), "answers": strings.Join(answers, ","),
		"pushed": last.Purpose, "bid": uint64(last.Fee), "inbox": len(p.Inbox),
	}
}

func (s *script) findPlayer(name string) *Player {
	require.Contains(s.t, []string{"a", "b"}, name, "unknown command")
	return s.Players()[name[0]-'a']
}

func (s *script) firstProposalID(p *Player) uint64 {
	require.NotEmpty(s.t, p.Proposals())
	return p.Proposals()[0].ID
}

func (s *script) introspect(p *Player) engine.Introspection {
	disclosure, ok := p.Introspect()
	require.True(s.t, ok, "the funding is not signed")
	return disclosure
}

// parseNumber reads forms such as 250 and 5e9.
func (s *script) parseNumber(text string) uint64 {
	number, err := strconv.ParseFloat(text, 64)
	require.NoError(s.t, err)
	return uint64(number)
}
