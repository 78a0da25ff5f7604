package session_test

import (
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hotpotato/session"
	"hotpotato/session/api"
)

func TestANodesKeyIsUsedButNotShown(t *testing.T) {
	w := newWorld(t, time.Minute)
	server := httptest.NewServer(http.HandlerFunc(func(reply http.ResponseWriter, r *http.Request) {
		if r.URL.RawQuery != "key=topsecret" {
			reply.WriteHeader(http.StatusForbidden)
			return
		}
		w.chain.ServeHTTP(reply, r)
	}))
	t.Cleanup(server.Close)
	s := w.openPlayer("Ann", session.Options{})

	s.do(api.ConnectWallet{Kind: api.SimulatorWallet, Fields: map[string]string{api.NodeField: server.URL + "/rpc?key=topsecret"}})
	wallet := await(s, func(w api.Wallet) bool { return w.Link == api.Connected })
	require.Equal(t, server.URL+"/rpc?key=REDACTED", wallet.Fields[api.NodeField])

	s.do(api.ConnectWallet{Kind: wallet.Kind, Fields: wallet.Fields})
	require.Equal(t, api.Connected, await[api.Wallet](s, nil).Link)
}
