package tower

import (
	"bytes"
	"context"
	"database/sql"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"hotpotato/engine/chia"
)

// ServeHTTP handles one request under [PathPrefix].
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	reply, err := s.handleRequest(w, r)
	refusal, isRefusal := errors.AsType[Refusal](err)
	switch {
	case err == nil:
		s.acceptedCount.Add(1)
		_, _ = w.Write(reply) // the client may have disconnected
		return
	case !isRefusal:
		s.options.Log.Error("the tower could not serve a request", "cause", err)
		refusal, err = ErrUnavailable, ErrUnavailable
	}
	s.refusedCount.Add(1)
	if refusal == errStaleNonce {
		w.WriteHeader(int(refusal))
		_, _ = w.Write(reply)
		return
	}
	http.Error(w, err.Error(), int(refusal))
}

func (s *Server) handleRequest(w http.ResponseWriter, r *http.Request) ([]byte, error) {
	op := operation(strings.TrimPrefix(r.URL.Path, PathPrefix))
	w.Header().Set("Cache-Control", "no-store")
	switch {
	case op == operationInfo && r.Method == http.MethodGet:
		w.Header().Set("Content-Type", "application/json")
		return json.Marshal(s.buildInfo())
	case op != operationRegister && op != operationUpdate && op != operationFetch || r.Method != http.MethodPost:
		return nil, fmt.Errorf("%w: expected GET info, or POST register, update or fetch", ErrInvalid)
	case r.ContentLength > maxMessageSize:
		w.Header().Set("Connection", "close") // or the server reads the rest
		return nil, ErrTooLarge
	}
	message, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxMessageSize))
	if _, isTooLarge := errors.AsType[*http.MaxBytesError](err); isTooLarge {
		return nil, ErrTooLarge
	} else if err != nil {
		return nil, fmt.Errorf("%w: its body is incomplete", ErrInvalid)
	}
	w.Header().Set("Content-Type", "application/octet-stream")
	if op == operationRegister {
		return s.register(r.Context(), message)
	}
	return s.handleRecordRequest(op, message)
}

func (s *Server) buildInfo() Info {
	stats := s.Stats()
	return Info{
		Network: s.network.Name, Genesis: s.network.Genesis, Address: s.Address(), Synced: stats.Synced, Funded: stats.Funded,
		RegistrationKey: s.registrationKey.PublicKey().Bytes(),
	}
}

func (s *Server) buildAck(record storedRecord) Ack {
	stats := s.Stats()
	return Ack{CoinID: record.coinID, Sequence: record.proof.Sequence, Synced: stats.Synced && !s.index.isMissing(record.coinID), Funded: stats.Funded}
}

// verifyUpdate checks update against the state key of the registering player's opponent.
func verifyUpdate(params parameters, update Update) error {
	if err := update.checkSize(); err != nil {
		return err
	}
	if err := update.Proof.Verify(params.ID, params.StateKeys[1-params.Side]); err != nil {
		return fmt.Errorf("%w: %w", ErrInvalid, err)
	}
	return nil
}

// register makes its checks from the cheapest to the dearest.
func (s *Server) register(ctx context.Context, message []byte) ([]byte, error) {
	opened, err := openRegistration(s.registrationKey, message)
	if err != nil {
		return nil, err
	}
	params, update, status := opened.Parameters, opened.Update, s.status.Load()
	auth := authenticator(params.TowerSecret)
	if s.index.hasRecord(auth.deriveRecordID()) {
		return nil, ErrRegistered
	}
	channel, _, err := params.expand()
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrInvalid, err)
	}
	if err := verifyUpdate(params, update); err != nil {
		return nil, err
	}
	// Whoever has a fee set aside must lock up at least as much.
	if minAmount := max(1, status.schedule.MinPrice(breakCost)); params.Amount < minAmount {
		return nil, fmt.Errorf("%w: %d mojos, and the minimum is %d", ErrChannelTooSmall, uint64(params.Amount), uint64(minAmount))
	}
	if !status.isSynced() {
		return nil, ErrUnavailable
	}
	record := storedRecord{id: auth.deriveRecordID(), coinID: channel.Coin.ID(), parameters: params, proof: update.Proof, sealedState: update.SealedState}
	if err := s.verifyUnspent(ctx, record.coinID); err != nil {
		return nil, err
	}
	next, err := s.index.add(record, func(recordCount int) error {
		if recordCount > s.options.MaxChannels {
			return ErrFull
		} else if status.computeReserve(recordCount) > status.balance {
			return ErrUnfunded
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	// A block that spends the coin may have been scanned since the lookup.
	s.index.track(trackedCoin{startHeight: s.status.Load().peak.Height}, record.coinID)
	if err := s.store.write(func(tx *sql.Tx) error { return insertRecord(tx, record, update.Backup) }); err != nil {
		s.index.removeRecord(record)
		return nil, err
	}
	return auth.buildReply(message, next, encode(s.buildAck(record))), nil
}

func (s *Server) verifyUnspent(ctx context.Context, coinID chia.Hash) error {
	select {
	case s.lookupSlots <- struct{}{}:
		defer func() { <-s.lookupSlots }()
	case <-ctx.Done():
		return ErrUnavailable
	}
	records, err := s.options.Source.CoinsByID(ctx, []chia.Hash{coinID})
	if err != nil {
		return ErrUnavailable // Run logs a node's faults, and the cause may name its address
	}
	if len(records) != 1 || records[0].ID() != coinID || records[0].Spent != 0 {
		return ErrNoCoin
	}
	return nil
}

// handleRecordRequest returns a reply together with errStaleNonce.
func (s *Server) handleRecordRequest(op operation, message []byte) ([]byte, error) {
	parsed, err := parseRequest(message)
	if err != nil {
		return nil, err
	}
	entry, err := s.index.authenticate(op, parsed)
	if errors.Is(err, errStaleNonce) {
		return entry.auth.buildReply(message, entry.nonce, nil), err
	} else if err != nil {
		return nil, err
	}
	record, err := s.store.readRecord(parsed.id)
	if err != nil {
		return nil, err
	}
	var result any
	if op == operationFetch {
		result, err = s.fetch(record)
	} else {
		result, err = s.update(record, parsed.payload)
	}
	if err != nil {
		return nil, err
	}
	return entry.auth.buildReply(message, entry.nonce, encode(result)), nil
}

func (s *Server) fetch(record storedRecord) (Stored, error) {
	backup, err := s.store.readBackup(record.id)
	return Stored{Ack: s.buildAck(record), Update: Update{Proof: record.proof, SealedState: record.sealedState, Backup: backup}}, err
}

func (s *Server) update(record storedRecord, payload []byte) (Ack, error) {
	update, err := decode[Update](payload)
	if err != nil {
		return Ack{}, err
	}
	if err := verifyUpdate(record.parameters, update); err != nil {
		return Ack{}, err
	}
	isRepeat := update.Proof == record.proof && bytes.Equal(update.SealedState, record.sealedState) && len(update.Backup) == 0
	if !isRepeat && update.Proof.Sequence >= record.proof.Sequence {
		if err := s.store.write(func(tx *sql.Tx) error { return updateRecord(tx, record.id, update) }); err != nil {
			return Ack{}, err
		}
		record.proof = update.Proof
	}
	return s.buildAck(record), nil
}
