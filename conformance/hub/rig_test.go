//go:build conformance && linux

// Package hub tests the built hubd from outside: against hubcheck, as a
// cluster, and under abusive load.
package hub

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"regexp"
	"strconv"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"hotpotato/conformance/rig"
	"hotpotato/hubd/cluster/natstest"
	"hotpotato/session/api"
)

type node struct {
	*rig.Process
	t    *testing.T
	host string
}

func startHub(t *testing.T, program string, arguments ...string) node {
	process := rig.Start(t, nil, program, append(arguments, "--listen", "127.0.0.1:0")...)
	return node{process, t, process.WaitForLog(t, `listening on http://(\S+)\n`)[1]}
}

func (n node) readMetric(name string) float64 {
	response, err := http.Get("http://" + n.host + "/metrics")
	require.NoError(n.t, err)
	defer response.Body.Close()
	all, err := io.ReadAll(response.Body)
	require.NoError(n.t, err)
	line := regexp.MustCompile(`(?m)^` + name + ` (\S+)$`).FindSubmatch(all)
	require.NotNil(n.t, line, name)
	value, err := strconv.ParseFloat(string(line[1]), 64)
	require.NoError(n.t, err)
	return value
}

func (n node) waitForMetric(metric string, value int) {
	n.t.Helper()
	rig.WaitUntil(n.t, metric+" "+strconv.Itoa(value), func() bool { return n.readMetric(metric) == float64(value) })
}

// startCluster returns the nodes oldest first, so the first is the leader.
func startCluster(t *testing.T, hubd string, nats *natstest.Server, size int) (nodes []node) {
	for range size {
		nodes = append(nodes, startHub(t, hubd, "--nats", nats.URL))
	}
	for _, n := range nodes {
		n.waitForMetric("hub_nodes", size)
	}
	return nodes
}

func startProxy(t *testing.T, choose func() node) (host string) {
	server := httptest.NewServer(&httputil.ReverseProxy{
		Rewrite:      func(r *httputil.ProxyRequest) { r.SetURL(&url.URL{Scheme: "http", Host: choose().host}) },
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) },
	})
	t.Cleanup(server.Close)
	return server.Listener.Addr().String()
}

func startRoundRobinProxy(t *testing.T, nodes ...node) (host string) {
	var turn atomic.Int64
	return startProxy(t, func() node { return nodes[int(turn.Add(1))%len(nodes)] })
}

// A botSession is two bots that play each other and exit.
type botSession struct {
	hands int
	bots  [2]*rig.Process
}

func startBotSession(t *testing.T, playd string, hubs [2]string, chain node, hands int) botSession {
	bot := func(hub string, flags ...string) *rig.Process {
		return rig.Start(t, nil, playd, append([]string{
			"bot", "--strategy", "random", "--data", t.TempDir(), "--hub", hub, "--node", "http://" + chain.host + "/rpc",
		}, flags...)...)
	}
	return botSession{hands, [2]*rig.Process{
		bot(hubs[0], "--alias", "Bob", "--once"),
		bot(hubs[1], "--alias", "Ann", "--challenge", "Bob", "--buy-in", "1xch", "--game", "calpoker", "--stake", "1000", "--hands", strconv.Itoa(hands)),
	}}
}

func (d botSession) requireCleanClose(t *testing.T) {
	var receipts [2]api.Receipt
	for i, bot := range d.bots {
		require.NoError(t, bot.Wait(t))
		require.NoError(t, json.Unmarshal([]byte(bot.Stdout.String()), &receipts[i]))
		require.EqualValues(t, "resolved_clean", receipts[i].End)
		require.Equal(t, d.hands, receipts[i].Hands)
	}
	require.Equal(t, 2*receipts[0].BuyIn, receipts[0].Payout+receipts[1].Payout)
}
