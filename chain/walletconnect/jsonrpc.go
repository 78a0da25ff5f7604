package walletconnect

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// An rpcMessage is a JSON-RPC request or response, to or from the relay or the
// wallet.
type rpcMessage struct {
	// ID is kept as it came: the relay's have 19 digits, and may be strings.
	ID      json.RawMessage `json:"id"`
	Version string          `json:"jsonrpc"`
	Method  string          `json:"method,omitempty"`
	Params  json.RawMessage `json:"params,omitempty"`
	Result  json.RawMessage `json:"result,omitempty"`
	Error   *remoteError    `json:"error,omitempty"`
}

type remoteError struct {
	Code    int    `json:"code"`
	Message string `json:"message"`
}

func (e *remoteError) Error() string { return fmt.Sprintf("%.200q (code %d)", e.Message, e.Code) }

var requestCounter atomic.Int64

// newRequest derives the ID from the clock, as wallets do. It stays under 2^53,
// and differs from the IDs of an earlier process, whose responses may still
// arrive.
func newRequest(method string, params any) rpcMessage {
	id := time.Now().UnixMilli()*1000 + requestCounter.Add(1)%1000
	return rpcMessage{ID: strconv.AppendInt(nil, id, 10), Version: "2.0", Method: method, Params: mustMarshal(params)}
}

func (p rpcMessage) successResponse() rpcMessage {
	return rpcMessage{ID: p.ID, Version: "2.0", Result: mustMarshal(true)}
}

func mustMarshal(value any) []byte {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err) // only plain data is ever sent
	}
	return data
}

// pendingCalls matches responses to the calls that wait for them.
type pendingCalls struct{ calls sync.Map }

func (a *pendingCalls) register(request rpcMessage) (response <-chan rpcMessage, unregister func()) {
	waiting := make(chan rpcMessage, 1)
	a.calls.Store(string(request.ID), waiting)
	return waiting, func() { a.calls.Delete(string(request.ID)) }
}

func (a *pendingCalls) deliver(response rpcMessage) {
	if waiting, ok := a.calls.LoadAndDelete(strings.Trim(string(response.ID), `"`)); ok {
		waiting.(chan rpcMessage) <- response
	}
}
