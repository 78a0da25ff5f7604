package tower

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"hotpotato/chain/sim"
	"hotpotato/engine/chia"
	"hotpotato/engine/fees"
)

// post sends message, and returns the refusal or nil.
func (f *fixture) post(op operation, message []byte) error {
	_, err := f.client.exchange(f.t.Context(), http.MethodPost, op, message)
	return err
}

func (f *fixture) fetch(c *testChannel) Update {
	stored, err := f.openRecord(c).Fetch(f.t.Context())
	require.NoError(f.t, err)
	return stored.Update
}

func TestTheTowerKeyAloneFetchesTheLatestUpdateAfterARestart(t *testing.T) {
	t.Parallel()
	f := newFixture(t, xch)
	c := f.openChannel(1, 1)
	withBackup, latest, older := c.buildUpdate(3), c.buildUpdate(5), c.buildUpdate(4)
	withBackup.Backup, latest.SealedState, older.Backup = bytes.Repeat([]byte{1}, MaxBackupSize), make([]byte, MaxSealedStateSize), []byte{2}
	withBackup.SealedState = latest.SealedState
	for index, update := range []Update{withBackup, latest, older} {
		ack, err := f.store(c, update)
		require.NoError(t, err)
		require.Equal(t, []uint64{3, 5, 5}[index], ack.Sequence)
	}
	address := f.server.Address()
	f.stop()
	f.start()
	require.Equal(t, address, f.server.Address())
	latest.Backup = withBackup.Backup
	require.Equal(t, latest, f.fetch(c))
}

func TestTheOpponentCannotFillReadOrDisplaceARecord(t *testing.T) {
	t.Parallel()
	f := newFixture(t, xch)
	c := f.newChannel(0, 2*xch)
	f.farmTxBlocks(1)
	opponentRecord := f.client.OpenRecord(c.towerKeys[1])
	_, err := opponentRecord.Store(t.Context(), c.Channel, c.buildUpdate(9))
	require.ErrorIs(t, err, ErrNoCoin, "the puzzle names another key for this side")
	f.register(c, 1)
	_, err = opponentRecord.Fetch(t.Context())
	require.ErrorIs(t, err, ErrUnknownChannel)

	forged := authenticator(c.towerKeys[1].Export()).buildRequest(operationUpdate, nonce{}, encode(c.buildUpdate(9)))
	id := authenticator(c.towerKeys[0].Export()).deriveRecordID()
	copy(forged, id[:])
	require.ErrorIs(t, f.post(operationUpdate, forged), ErrUnknownChannel)
	require.Equal(t, c.buildUpdate(1), f.fetch(c))
}

func TestAnUpdateNeedsTheOpponentsSignature(t *testing.T) {
	t.Parallel()
	f := newFixture(t, xch)
	registered, unregistered := f.newChannel(0, 2*xch), f.newChannel(0, 2*xch)
	f.farmTxBlocks(1)
	f.register(registered, 1)
	for _, c := range []*testChannel{registered, unregistered} {
		renumbered := c.buildUpdate(2)
		renumbered.Proof.Sequence++
		for _, update := range []Update{{Proof: c.signState(c.Side, 2).Proof()}, renumbered} {
			_, err := f.store(c, update)
			require.ErrorIs(t, err, ErrInvalid)
		}
	}
	require.Equal(t, 1, f.server.Stats().ChannelCount)
}

// A recordingTransport keeps the last body of each path, and what was answered.
type recordingTransport struct {
	next              http.RoundTripper
	requests, replies map[string][]byte
}

func (r *recordingTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	body, _ := request.GetBody()
	r.requests[request.URL.Path], _ = io.ReadAll(body)
	response, err := r.next.RoundTrip(request)
	if err == nil {
		defer response.Body.Close()
		r.replies[request.URL.Path], err = io.ReadAll(response.Body)
		response.Body = io.NopCloser(bytes.NewReader(r.replies[request.URL.Path]))
	}
	return response, err
}

func TestRecordedTrafficShowsNoKeyAndCannotBeReplayed(t *testing.T) {
	t.Parallel()
	f := newFixture(t, xch)
	traffic := &recordingTransport{next: f.http.Client().Transport, requests: map[string][]byte{}, replies: map[string][]byte{}}
	f.client = NewClient(f.http.URL, traffic)
	c := f.openChannel(0, 1)
	f.register(c, 2)
	f.fetch(c)
	secret := c.towerKeys[0].Export()
	for op, expected := range map[operation]error{operationRegister: ErrRegistered, operationUpdate: errStaleNonce, operationFetch: errStaleNonce} {
		message := traffic.requests[PathPrefix+string(op)]
		require.False(t, bytes.Contains(message, secret[:]))
		require.ErrorIs(t, f.post(op, message), expected)
	}
	require.ErrorIs(t, f.post(operationFetch, traffic.requests[PathPrefix+string(operationUpdate)]), ErrUnknownChannel)

	f.register(c, 2)
	replayer := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { _, _ = w.Write(traffic.replies[r.URL.Path]) }))
	defer replayer.Close()
	_, err := NewClient(replayer.URL, nil).OpenRecord(c.towerKeys[0]).Store(t.Context(), c.Channel, c.buildUpdate(2))
	require.ErrorIs(t, err, ErrForgedReply)
}

func TestOversizedRequestsAreRefused(t *testing.T) {
	t.Parallel()
	f := newFixture(t, xch)
	c := f.openChannel(0, 1)
	for _, body := range []io.Reader{bytes.NewReader(make([]byte, maxMessageSize+1)), io.LimitReader(zeroReader{}, 1<<30)} {
		recorder := httptest.NewRecorder()
		f.server.ServeHTTP(recorder, httptest.NewRequest(http.MethodPost, RegisterPath, body))
		require.Equal(t, int(ErrTooLarge), recorder.Code)
	}
	update := c.buildUpdate(2)
	update.Backup = make([]byte, MaxBackupSize+1)
	_, err := f.openRecord(c).call(t.Context(), operationUpdate, encode(update))
	require.ErrorIs(t, err, ErrTooLarge)
}

type zeroReader struct{}

func (zeroReader) Read(buffer []byte) (int, error) {
	clear(buffer)
	return len(buffer), nil
}

func TestFeesAreSetAsideOnlyForRealChannelsAndWithinTheBalance(t *testing.T) {
	t.Parallel()
	fee := fees.NewSchedule(chia.Mainnet, 0).Price(breakCost)
	f := newFixture(t, 2*fee)
	tiny := f.newChannel(0, fee-1)
	f.openChannel(0, 1)
	unconfirmed := f.newChannel(0, 2*xch)
	for c, expected := range map[*testChannel]error{tiny: ErrChannelTooSmall, unconfirmed: ErrNoCoin} {
		_, err := f.store(c, c.buildUpdate(1))
		require.ErrorIs(t, err, expected)
	}
	second := f.openChannel(0, 1)
	_, err := f.store(unconfirmed, unconfirmed.buildUpdate(1))
	require.ErrorIs(t, err, ErrUnfunded)
	f.server.options.MaxChannels = 2
	_, err = f.store(unconfirmed, unconfirmed.buildUpdate(1))
	require.ErrorIs(t, err, ErrFull)

	f.register(second, 5)
	p := f.publish(second, 1, 0)
	f.farmTxBlocks(2)
	require.True(t, f.isBroken(p))
	ack, err := f.store(second, second.buildUpdate(5))
	require.NoError(t, err)
	require.False(t, ack.Funded)
}

func TestAnAckSaysWhenTheTowerCannotSeeTheChannel(t *testing.T) {
	t.Parallel()
	f := newFixture(t, xch)
	c := f.openChannel(0, 1)
	for _, fault := range []*bool{&f.chain.isUnsynced, &f.chain.omitsCoins} {
		for _, *fault = range []bool{true, false} {
			require.Equal(t, f.chain.isUnsynced, f.server.Check(t.Context()) != nil)
			ack, err := f.store(c, c.buildUpdate(1))
			require.NoError(t, err)
			require.Equal(t, !*fault, ack.Counts())
		}
	}
}

func TestOpenRefusesADirectoryThatItCannotUse(t *testing.T) {
	t.Parallel()
	f := newFixture(t, 0)
	_, err := Open(t.Context(), f.options)
	require.ErrorContains(t, err, "another tower")
	f.stop()
	_, err = Open(t.Context(), Options{Directory: f.options.Directory, Source: sim.New(chia.Hash{2})})
	require.ErrorContains(t, err, "genesis")

	keyPath := filepath.Join(f.options.Directory, KeyFileName)
	key, err := os.ReadFile(keyPath)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(keyPath, key[:20], 0o600))
	_, err = Open(t.Context(), f.options)
	require.ErrorContains(t, err, "wrong length")
	require.NoError(t, os.WriteFile(keyPath, key, 0o600))
	f.start()
}

// FuzzRequests sends each input as a whole message, and as the content of an authentic one.
func FuzzRequests(fuzz *testing.F) {
	f := newFixture(fuzz, xch)
	c := f.openChannel(0, 1)
	params, err := newParameters(c.Channel, c.towerKeys[0])
	require.NoError(fuzz, err)
	fuzz.Add(encode(registration{Parameters: params, Update: c.buildUpdate(1)}))
	fuzz.Add(encode(c.buildUpdate(1)))
	auth := authenticator(params.TowerSecret)
	fuzz.Fuzz(func(t *testing.T, input []byte) {
		for _, op := range []operation{operationRegister, operationUpdate, operationFetch} {
			recorder := httptest.NewRecorder()
			f.server.ServeHTTP(recorder, httptest.NewRequest(http.MethodPost, PathPrefix+string(op), bytes.NewReader(input)))
			require.Contains(t, []Refusal{ErrInvalid, ErrUnknownChannel, ErrTooLarge}, Refusal(recorder.Code))
		}
		if opened, err := decode[registration](input); err == nil {
			sealed, err := sealRegistration(f.server.buildInfo().RegistrationKey, opened)
			require.NoError(t, err)
			_, err = f.server.register(t.Context(), sealed)
			require.ErrorAs(t, err, new(Refusal))
		}
		current := f.server.index.entries[auth.deriveRecordID()].nonce
		if _, err := f.server.handleRecordRequest(operationUpdate, auth.buildRequest(operationUpdate, current, input)); err != nil {
			require.ErrorAs(t, err, new(Refusal))
		}
		record, err := f.server.store.readRecord(auth.deriveRecordID())
		require.NoError(t, err)
		require.EqualValues(t, 1, record.proof.Sequence)
	})
}

// FuzzReplies has a tower that holds the key answer with each input.
func FuzzReplies(fuzz *testing.F) {
	key := chia.NewSecretKey([32]byte{1})
	auth := authenticator(key.Export())
	fuzz.Add(encode(Stored{Ack: Ack{Sequence: 1}, Update: Update{Backup: []byte{1}}}))
	fuzz.Add(encode(Ack{CoinID: chia.Coin{}.ID(), Synced: true}))
	fuzz.Add([]byte(`{"network":"mainnet","registration_key":"AA=="}`))
	fuzz.Fuzz(func(t *testing.T, input []byte) {
		_, _, err := auth.openReply(nil, input)
		require.ErrorIs(t, err, ErrForgedReply)
		client := NewClient("http://tower.test", replyTransport(func(message []byte) []byte {
			if len(message) == 0 {
				return input
			}
			return auth.buildReply(message, nonce{}, input)
		}))
		if info, err := client.FetchInfo(t.Context()); err == nil {
			_, _ = sealRegistration(info.RegistrationKey, registration{})
		}
		if stored, err := client.OpenRecord(key).Fetch(t.Context()); err == nil {
			require.LessOrEqual(t, len(stored.Update.Backup), MaxBackupSize)
		}
		if ack, err := client.OpenRecord(key).Store(t.Context(), Channel{}, Update{}); err == nil {
			require.Equal(t, chia.Coin{}.ID(), ack.CoinID)
		}
	})
}

// A replyTransport answers each request in memory.
type replyTransport func(message []byte) []byte

func (reply replyTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	message, err := io.ReadAll(request.Body)
	return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(bytes.NewReader(reply(message)))}, err
}
