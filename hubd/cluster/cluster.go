// Package cluster joins hubs into one over NATS.
//
// Every node holds a replica of the lobby. The oldest live node is the leader:
// it assigns a sequence number to every command, and each node applies them in
// that order. A node that misses a command, or whose leader changes, requests a
// snapshot. Relayed frames go directly from node to node. NATS stores nothing,
// and a node that cannot reach it becomes the leader of a cluster of one.
package cluster

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"sync"
	"time"

	"github.com/nats-io/nats.go"

	"hotpotato/hubd/hub"
	"hotpotato/internal/hubwire"
)

const (
	lobbySubject = "hotpotato.lobby"
	relaySubject = "hotpotato.relay." // followed by a node name

	// minNATSPayload fits the longest command, however it is escaped.
	minNATSPayload = 8 * hubwire.MaxControlBytes
	// maxPendingBytes limits the unread backlog of each subscription.
	maxPendingBytes = 32 << 20
	reconnectWait   = 250 * time.Millisecond
	natsTimeout     = 2 * time.Second
)

// Node is one hub of a cluster.
type Node struct {
	// Hub serves this node's players.
	Hub *hub.Server

	replica hub.Replica
	log     *slog.Logger
	// Two connections, so that large frames cannot delay a heartbeat.
	lobby, relay  *nats.Conn
	sequencer     *sequencer
	stop          chan struct{}
	heartbeatLoop sync.WaitGroup
}

// Join starts a hub with config as a cluster node. servers is a comma-separated
// list of NATS URLs.
func Join(servers string, config hub.Config) (*Node, error) {
	// Names sort by start time, so a new node does not displace the leader.
	name := fmt.Sprintf("%020d-%s", time.Now().UnixNano(), rand.Text()[:8])
	n := &Node{log: cmp.Or(config.Log, slog.New(slog.DiscardHandler)), stop: make(chan struct{})}
	n.sequencer = newSequencer(name, n.log, n.publish)
	n.replica = hub.NewNode(config, name, natsCluster{n.sequencer, n})
	n.Hub, n.sequencer.replica = n.replica.Server, n.replica
	if err := n.connect(servers, name); err != nil {
		n.Hub.Close()
		n.lobby.Close()
		n.relay.Close()
		if urlErr, ok := errors.AsType[*url.Error](err); ok {
			err = urlErr.Err // the URL may hold a password
		}
		return nil, fmt.Errorf("joining the cluster: %w", err)
	}
	n.sequencer.heartbeat()
	n.heartbeatLoop.Go(n.runHeartbeats)
	time.Sleep(hub.TickInterval) // lets the other nodes answer before any player connects
	return n, nil
}

func (n *Node) connect(servers, name string) (err error) {
	if n.lobby, err = n.dial(servers, name+" lobby", func() {}); err != nil {
		return err
	}
	if n.relay, err = n.dial(servers, name+" relay", n.replica.HandleRelayInterruption); err != nil {
		return err
	}
	if n.lobby.MaxPayload() < minNATSPayload {
		return fmt.Errorf("NATS max_payload is %d, must be at least %d", n.lobby.MaxPayload(), minNATSPayload)
	}
	if err := subscribe(n.relay, relaySubject+name, n.deliverFrame); err != nil {
		return err
	}
	return subscribe(n.lobby, lobbySubject, n.sequencer.receive)
}

func (n *Node) dial(servers, name string, reconnected func()) (*nats.Conn, error) {
	log := n.log.With("connection", name)
	return nats.Connect(servers, nats.Name(name), nats.NoEcho(), nats.NoCallbacksAfterClientClose(),
		nats.MaxReconnects(-1), nats.IgnoreAuthErrorAbort(), nats.ReconnectWait(reconnectWait),
		nats.ReconnectBufSize(-1), // Publish fails immediately while disconnected
		nats.PingInterval(natsTimeout), nats.FlusherTimeout(natsTimeout), nats.ReconnectOnFlusherError(),
		nats.DisconnectErrHandler(func(_ *nats.Conn, err error) { log.Warn("lost NATS", "cause", err) }),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { log.Warn("NATS error", "cause", err) }),
		nats.ReconnectHandler(func(*nats.Conn) {
			log.Info("reached NATS again")
			reconnected()
		}))
}

func subscribe(conn *nats.Conn, subject string, handle func([]byte)) error {
	subscription, err := conn.Subscribe(subject, func(m *nats.Msg) { handle(m.Data) })
	if err != nil {
		return err
	}
	return errors.Join(subscription.SetPendingLimits(-1, maxPendingBytes), conn.Flush())
}

func (n *Node) runHeartbeats() {
	ticker := time.NewTicker(hub.TickInterval)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
			n.sequencer.heartbeat()
		case <-n.stop:
			return
		}
	}
}

// Close stops the hub and notifies the other nodes, so that they need not wait
// for a heartbeat timeout.
func (n *Node) Close() {
	n.Hub.Close()
	close(n.stop)
	n.heartbeatLoop.Wait()
	n.sequencer.leave()
	n.lobby.Close()
	n.relay.Close()
}

func (n *Node) publish(data []byte) bool { return n.lobby.Publish(lobbySubject, data) == nil }

func (n *Node) deliverFrame(nodeFrame []byte) {
	if to, frame, err := hubwire.SplitNodeFrame(nodeFrame); err == nil {
		n.replica.Deliver(to, frame)
	}
}

// natsCluster implements [hub.Cluster] over NATS.
type natsCluster struct {
	*sequencer
	node *Node
}

func (l natsCluster) Forward(node string, to, header, payload []byte) bool {
	return l.node.relay.Publish(relaySubject+node, hubwire.NodeFrame(to, header, payload)) == nil
}
