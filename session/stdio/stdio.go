// Package stdio gives a program in any language a player's event bus, as JSON lines.
package stdio

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"hotpotato/internal/crash"
	"hotpotato/session/api"
)

const (
	// MaxLine is the most bytes in a line of input.
	MaxLine = 64 << 10
	// inputBufferLines lets the end of the input be seen while a write is blocked, and drainTimeout is
	// how long the lines before it then get.
	inputBufferLines = 256
	drainTimeout     = 10 * time.Second
)

// An output is one line that is written.
type output struct {
	// Type is snapshot, patch, ok or error.
	Type    string          `json:"type"`
	Patches []api.Patch     `json:"patches,omitzero"`
	Ref     json.RawMessage `json:"ref,omitempty"`
	// Line counts the lines of input from 1, blank ones too.
	Line int `json:"line,omitempty"`
	// RecoveryKey answers reveal_recovery_key.
	RecoveryKey string `json:"recovery_key,omitempty"`
	*api.ActionError
}

type server struct {
	player       api.Player
	out          *json.Encoder
	subscription api.Subscription
	filter       *singleTableFilter // nil with Options.MultiTable
}

// Options select what Serve writes.
type Options struct {
	// Kinds are the kinds of object to write. Empty means all.
	Kinds []api.Kind
	// MultiTable writes every session's dashboard, table and between, with the session as their id.
	// Without it they have no id, and show one session at a time.
	MultiTable bool
}

// Serve writes the player's objects and carries out each line of input, until that ends. A reader
// that falls behind skips versions of an object, and delays only its own actions.
func Serve(ctx context.Context, player api.Player, options Options, in io.Reader, out io.Writer) error {
	s, kinds := &server{player: player, out: json.NewEncoder(out)}, options.Kinds
	if !options.MultiTable {
		s.filter, kinds = newSingleTableFilter(kinds)
	}
	s.subscription = player.Subscribe(kinds...)
	s.out.SetEscapeHTML(false)
	defer s.subscription.Close()
	ctx, stop := context.WithCancel(ctx)
	defer stop()

	// Neither a read nor a write can be interrupted, so these may outlast the call.
	var detached crash.Group
	lines, served := make(chan line, inputBufferLines), make(chan error, 2)
	detached.Go(func() { served <- s.serve(ctx, lines) })
	detached.Go(func() {
		readLines(ctx, in, lines)
		select {
		case <-time.After(drainTimeout):
			served <- errors.New("the input has ended, and nobody is reading the output")
		case <-ctx.Done():
		}
	})
	select {
	case err := <-served:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (s *server) serve(ctx context.Context, lines <-chan line) error {
	for {
		next, err := s.writeUntilInput(ctx, lines)
		if err != nil || next.end {
			return cmp.Or(err, next.err)
		}
		if err := s.handleLine(ctx, next); err != nil {
			return err
		}
	}
}

// writeUntilInput writes updates until a line of input comes.
func (s *server) writeUntilInput(ctx context.Context, lines <-chan line) (line, error) {
	idle, wake := context.WithCancel(ctx)
	defer wake()
	var next line
	var waiter crash.Group
	waiter.Go(func() {
		select {
		case next = <-lines:
			wake()
		case <-idle.Done():
		}
	})
	err := s.writeUpdates(idle)
	wake()
	waiter.Wait()
	return next, cmp.Or(err, ctx.Err())
}

// writeUpdates writes updates until ctx ends. One that is ready goes even if it has.
func (s *server) writeUpdates(ctx context.Context) error {
	for {
		update, err := s.subscription.Next(ctx)
		if err != nil {
			if errors.Is(err, ctx.Err()) {
				return nil
			}
			return err
		}
		if err := s.writeUpdate(update); err != nil || ctx.Err() != nil {
			return err
		}
	}
}

func (s *server) writeUpdate(update api.Update) error {
	lines := [][]api.Patch{slices.DeleteFunc(update.Patches, isNodeDraft)}
	if s.filter != nil {
		lines = s.filter.apply(lines[0])
	}
	for i, patches := range lines {
		line := output{Type: "patch", Patches: patches}
		if update.Snapshot && i == 0 {
			line.Type = "snapshot"
		} else if len(patches) == 0 {
			continue
		}
		if err := s.out.Encode(line); err != nil {
			return err
		}
	}
	return nil
}

// isNodeDraft reports whether patch carries what was typed as a wallet's nodes in the window, which may hold an access key.
func isNodeDraft(patch api.Patch) bool {
	return patch.Kind == api.KindUI && strings.HasPrefix(patch.ID, "wallet.") && strings.HasSuffix(patch.ID, "."+api.NodeField)
}

// handleLine answers a line, after the patches that it caused.
func (s *server) handleLine(ctx context.Context, l line) error {
	answer := output{Type: "ok", Line: l.number}
	err := l.err
	if err == nil {
		var action api.Action
		if action, answer.Ref, err = decodeAction(l.text); err == nil {
			answer.RecoveryKey, err = s.applyAction(ctx, action)
		}
	}
	if err != nil {
		var refused bool
		if answer.ActionError, refused = errors.AsType[*api.ActionError](err); !refused {
			return err
		}
		answer.Type = "error"
	}
	now, cancel := context.WithCancel(ctx)
	cancel()
	if err := s.writeUpdates(now); err != nil {
		return err
	}
	return s.out.Encode(answer)
}

func (s *server) applyAction(ctx context.Context, action api.Action) (recoveryKey string, err error) {
	if request, isReveal := action.(revealRecoveryKey); isReveal {
		key, err := s.player.RevealRecoveryKey(ctx, request.Passphrase)
		return string(key), err
	}
	return "", s.player.Do(ctx, action)
}

// A line is one of input, or its end.
type line struct {
	number int
	text   []byte
	end    bool
	err    error
}

func readLines(ctx context.Context, in io.Reader, lines chan<- line) {
	send := func(l line) {
		select {
		case lines <- l:
		case <-ctx.Done():
		}
	}
	reader := bufio.NewReaderSize(in, MaxLine+len("\r\n"))
	for number := 1; ctx.Err() == nil; number++ {
		text, err := reader.ReadSlice('\n')
		if errors.Is(err, bufio.ErrBufferFull) {
			send(line{number: number, err: &api.ActionError{Cause: fmt.Sprintf("a line may have at most %d bytes", MaxLine)}})
			for text = nil; errors.Is(err, bufio.ErrBufferFull); {
				_, err = reader.ReadSlice('\n')
			}
		}
		if text = bytes.TrimSpace(bytes.TrimPrefix(text, []byte("\uFEFF"))); len(text) > 0 {
			send(line{number: number, text: bytes.Clone(text)})
		}
		if errors.Is(err, io.EOF) {
			send(line{end: true})
			return
		} else if err != nil {
			send(line{end: true, err: err})
			return
		}
	}
}
