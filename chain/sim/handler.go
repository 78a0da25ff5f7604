package sim

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"path"
	"slices"
	"strings"

	"hotpotato/chain/rpc"
)

// route handles one RPC method.
type route struct {
	name         string
	handle       func(n *Node, ctx context.Context, body []byte) (any, error)
	loopbackOnly bool // the method controls the chain, so only the operator may call it
}

func newPublicRoute[Request, Reply any](method rpc.Method[Request, Reply], handle func(*Node, context.Context, Request) (Reply, error)) route {
	return route{name: string(method), handle: func(n *Node, ctx context.Context, body []byte) (any, error) {
		var request Request
		if err := json.Unmarshal(body, &request); err != nil {
			return nil, err
		}
		return handle(n, ctx, request)
	}}
}

func newLoopbackRoute[Request, Reply any](method rpc.Method[Request, Reply], handle func(*Node, context.Context, Request) (Reply, error)) route {
	r := newPublicRoute(method, handle)
	r.loopbackOnly = true
	return r
}

var routes = []route{
	newPublicRoute(rpc.GetNetworkInfo, (*Node).getNetworkInfo),
	newPublicRoute(rpc.GetAggSigData, (*Node).getAggSigData),
	newPublicRoute(rpc.GetConstants, (*Node).getConstants),
	newPublicRoute(rpc.GetBlockchainState, (*Node).getBlockchainState),
	newPublicRoute(rpc.GetBlockByHeight, (*Node).getBlockByHeight),
	newPublicRoute(rpc.GetBlockCoins, (*Node).getBlockCoins),
	newPublicRoute(rpc.GetCoinsByNames, (*Node).getCoinsByNames),
	newPublicRoute(rpc.GetCoinsByParents, (*Node).getCoinsByParents),
	newPublicRoute(rpc.GetCoinsByPuzzle, (*Node).getCoinsByPuzzle),
	newPublicRoute(rpc.GetCoinsByPuzzles, (*Node).getCoinsByPuzzles),
	newPublicRoute(rpc.GetCoinsByHint, (*Node).getCoinsByHint),
	newPublicRoute(rpc.GetPuzzleAndSolution, (*Node).getPuzzleAndSolution),
	newPublicRoute(rpc.GetMempoolItems, (*Node).getMempoolItems),
	newPublicRoute(rpc.GetFeeEstimate, (*Node).getFeeEstimate),
	newPublicRoute(rpc.PushTx, (*Node).pushTx),
	newPublicRoute(rpc.Faucet, (*Node).faucet),
	newPublicRoute(rpc.WaitForBlock, (*Node).waitForBlock),
	newLoopbackRoute(rpc.FarmBlock, (*Node).farmBlock),
	newLoopbackRoute(rpc.ReorgBlocks, (*Node).reorgBlocks),
	newLoopbackRoute(rpc.RevertBlocks, (*Node).revertBlocks),
	newLoopbackRoute(rpc.SetAutoFarming, (*Node).setAutoFarming),
}

// MethodName returns the RPC method of r: the last element of its path.
func MethodName(r *http.Request) string { return path.Base(r.URL.Path) }

// ServeHTTP handles one RPC call.
func (n *Node) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	name := MethodName(r)
	i := slices.IndexFunc(routes, func(r route) bool { return r.name == name })
	switch {
	case i < 0 || !n.options.Shape.hasMethod(name):
		http.Error(w, "no such call", http.StatusNotFound)
	case r.Method != http.MethodPost:
		w.Header().Set("Allow", http.MethodPost)
		http.Error(w, "a call is a POST of a JSON object", http.StatusMethodNotAllowed)
	case routes[i].loopbackOnly && !isDirectLoopback(r):
		http.Error(w, name+" is answered only on loopback", http.StatusForbidden)
	default:
		n.serveRoute(w, r, routes[i])
	}
}

func (n *Node) serveRoute(w http.ResponseWriter, r *http.Request, route route) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, rpc.MaxRequestBytes))
	if tooLarge, ok := errors.AsType[*http.MaxBytesError](err); ok {
		http.Error(w, fmt.Sprintf("a request is at most %d bytes", tooLarge.Limit), http.StatusRequestEntityTooLarge)
		return
	}
	if err != nil || !json.Valid(body) || bytes.TrimSpace(body)[0] != '{' {
		http.Error(w, "the request is not a JSON object", http.StatusInternalServerError) // as a node does
		return
	}
	reply, err := route.handle(n, r.Context(), body)
	if err != nil {
		var known bool
		if reply, known = errors.AsType[*rpc.Failure](err); !known {
			reply = newFailure("UNKNOWN", err.Error())
		}
	}
	fields, marshalErr := json.Marshal(n.options.Shape.convertReply(reply))
	if marshalErr != nil {
		http.Error(w, marshalErr.Error(), http.StatusInternalServerError)
		return
	}
	// "success" goes inside the reply's own object.
	if fields = fields[1:]; len(fields) > 1 {
		fields = append([]byte{','}, fields...)
	}
	w.Header().Set("Content-Type", "application/json")
	fmt.Fprintf(w, `{"success":%t%s`, err == nil, fields)
}

// isDirectLoopback is false for a request that a proxy forwards or a web page
// sends, although both arrive over loopback.
func isDirectLoopback(r *http.Request) bool {
	peer, err := netip.ParseAddrPort(r.RemoteAddr)
	relayed := slices.ContainsFunc([]string{"Forwarded", "X-Forwarded-For", "X-Real-Ip", "Origin"}, func(header string) bool {
		return r.Header.Get(header) != ""
	})
	return err == nil && peer.Addr().IsLoopback() && !relayed
}

func newFailure(code, message string) *rpc.Failure {
	return &rpc.Failure{Message: message, Traceback: new(""), Structured: rpc.FailureDetail{Code: code, Message: message}}
}

func newMissingFieldFailure(field string) *rpc.Failure {
	return newFailure(strings.ToUpper(field)+"_NOT_IN_REQUEST", field+" is not in the request")
}
