package engine

import (
	"fmt"

	"hotpotato/engine/chia"
	"hotpotato/engine/dispute"
	"hotpotato/engine/wire"
)

// A Purpose says what a pushed bundle is for.
type Purpose = dispute.Purpose

// The bundles that a channel pushes.
const (
	PurposeClose   = dispute.PurposeClose
	PurposeUnroll  = dispute.PurposeUnroll
	PurposePreempt = dispute.PurposePreempt
	PurposeFinish  = dispute.PurposeFinish
	PurposeAgree   = dispute.PurposeAgree
	PurposeMove    = dispute.PurposeMove
	PurposeAccept  = dispute.PurposeAccept
	PurposeTimeout = dispute.PurposeTimeout
	PurposeSlash   = dispute.PurposeSlash

	PurposeFunding Purpose = "funding"
	PurposeTopUp   Purpose = "top-up"
	PurposeSplit   Purpose = "split"
	PurposeSweep   Purpose = "sweep"
	// PurposeRival is somebody else's bundle that spends one of our coins, with our fee added.
	PurposeRival Purpose = "rival"
)

// A Push is a bundle for the node.
type Push struct {
	Bundle  chia.SpendBundle
	Purpose Purpose
	// Fee is our part of what the bundle pays.
	Fee chia.Mojos
	// RevealsNothing says that the bundle commits us to nothing new, so that it may be pushed even if
	// the channel's records could not be stored.
	RevealsNothing bool
}

// An outputBuffer collects what the parts of a channel produce, until a Ready takes it.
type outputBuffer struct {
	events   []Event
	messages [][]byte
	pushes   []Push
	topUp    *PaymentRequest
	errors   []error
}

func (b *outputBuffer) sendMessage(message wire.Message) {
	b.messages = append(b.messages, message.Encode())
}

func (b *outputBuffer) emitEvent(event Event) { b.events = append(b.events, event) }

func (b *outputBuffer) reportProblem(err error) { b.errors = append(b.errors, err) }

func (b *outputBuffer) addPush(push Push, parts []chia.SpendBundle) {
	var err error
	if push.Bundle, err = chia.Join(parts...); err != nil {
		b.reportProblem(fmt.Errorf("building our %s: %w", push.Purpose, err))
		return
	}
	b.pushes = append(b.pushes, push)
}
