package cluster

import (
	"bytes"
	"fmt"
	"net/http/httptest"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hotpotato/hubclient"
	"hotpotato/hubd/cluster/natstest"
	"hotpotato/hubd/hub"
	"hotpotato/hubd/hub/lobby"
	"hotpotato/internal/hubwire"
)

const testTimeout = time.Minute

type testNode struct {
	*Node
	t       *testing.T
	address hubclient.Address
	close   func()
}

func startNode(t *testing.T, nats *natstest.Server) testNode {
	node, err := Join(nats.URL, hub.Config{})
	require.NoError(t, err)
	httpServer := httptest.NewServer(node.Hub)
	address, err := hubclient.ParseAddress(httpServer.URL)
	require.NoError(t, err)
	n := testNode{node, t, address, sync.OnceFunc(node.Close)}
	t.Cleanup(httpServer.Close)
	t.Cleanup(n.close)
	return n
}

func (n testNode) waitForCounts(nodes, players int) {
	n.t.Helper()
	require.Eventually(n.t, func() bool {
		stats := n.Hub.Stats()
		return stats.Nodes == nodes && stats.Players == players
	}, testTimeout, time.Millisecond)
}

type testPlayer struct {
	*hubclient.Client
	t  *testing.T
	id string
}

func (n testNode) join(alias string) testPlayer {
	p := testPlayer{t: n.t, Client: hubclient.Connect(hubclient.Config{
		Address: n.address, Token: "secret of " + alias, Alias: alias, Backoff: []time.Duration{10 * time.Millisecond, time.Second},
	})}
	n.t.Cleanup(p.Close)
	p.id = waitForEvent[hubclient.Joined](p).ID
	return p
}

// waitForEvent discards the events of p until one has type E.
func waitForEvent[E hubclient.Event](p testPlayer) E {
	p.t.Helper()
	for timeout := time.After(testTimeout); ; {
		select {
		case event := <-p.Events():
			if expected, ok := event.(E); ok {
				return expected
			}
		case <-timeout:
			require.Failf(p.t, "no event", "expected a %T", *new(E))
		}
	}
}

func (p testPlayer) requireDelivery(other testPlayer, payload []byte) {
	p.t.Helper()
	require.NoError(p.t, p.Send(other.id, payload))
	require.Equal(p.t, payload, waitForEvent[hubclient.Frame](other).Payload)
}

func TestChallengeAndRelayAcrossNodes(t *testing.T) {
	t.Parallel()
	nats := natstest.New(t, 0)
	ann, bob := startNode(t, nats).join("Ann"), startNode(t, nats).join("Bob")
	terms, err := hubwire.TermsText{ChallengerAmount: "1", TargetAmount: "2"}.Parse()
	require.NoError(t, err)
	require.NoError(t, ann.Challenge(bob.id, terms))
	require.NoError(t, bob.Accept(waitForEvent[hubclient.ChallengeReceived](bob).ID))
	require.Equal(t, hubclient.Advisory{PeerID: ann.id, PeerAlias: "Ann", Terms: terms}, waitForEvent[hubclient.Advisory](bob))
	ann.requireDelivery(bob, bytes.Repeat([]byte("potato"), 100_000))

	require.NoError(t, bob.Send(ann.id, make([]byte, 2<<20)), "more than NATS carries")
	require.Equal(t, ann.id, waitForEvent[hubclient.DeliveryFailure](bob).To)
	bob.requireDelivery(ann, []byte("still here"))
}

func TestAPlayerMovesToAnotherNode(t *testing.T) {
	t.Parallel()
	nats := natstest.New(t, 0)
	leader, other := startNode(t, nats), startNode(t, nats)
	before, bob := leader.join("Ann"), other.join("Bob")
	leader.close()
	other.waitForCounts(1, 1)
	after := other.join("Ann")
	require.Equal(t, before.id, after.id)
	bob.requireDelivery(after, []byte("welcome back"))
}

func TestNewNodeRestoresSnapshotLargerThanOneMessage(t *testing.T) {
	t.Parallel()
	nats := natstest.New(t, 0)
	leader := startNode(t, nats)
	const players = 10_000
	for i := range players {
		require.True(t, leader.sequencer.Submit(lobby.Command{
			Op: lobby.ClientRequest, Player: fmt.Sprint(i), Request: hubwire.LobbyRequest{Type: hubwire.Join, Alias: "someone"},
		}))
	}
	startNode(t, nats).waitForCounts(2, players)
}

func TestNodesServeAloneWithoutNATSAndMergeAfter(t *testing.T) {
	t.Parallel()
	nats := natstest.New(t, 0)
	first, second := startNode(t, nats), startNode(t, nats)
	ann, bob := first.join("Ann"), second.join("Bob")
	nats.Stop()
	first.waitForCounts(1, 1)
	second.waitForCounts(1, 1)
	second.join("Cy").requireDelivery(bob, []byte("next door"))

	nats.Start()
	first.waitForCounts(2, 3)
	second.waitForCounts(2, 3)
	require.Eventually(t, func() bool {
		_ = ann.Send(bob.id, []byte("again")) // as a session retransmits unacknowledged frames
		return second.Hub.Stats().Undelivered == 0 && first.Hub.Stats().RelayedFrames > 0
	}, testTimeout, 10*time.Millisecond)
	require.Equal(t, "again", string(waitForEvent[hubclient.Frame](bob).Payload))
}
