package tower

import (
	"crypto/ecdh"
	"crypto/hmac"
	"crypto/hpke"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"slices"
)

// A tower holds each client's tower key, so an HMAC under that key proves what a signature would, and a
// forgery is refused in microseconds.
//
//	register request:  HPKE(registration)
//	other requests:    record id ‖ nonce ‖ salt ‖ payload ‖ HMAC(operation, all that precedes)
//	reply:             next nonce ‖ payload ‖ HMAC("reply", SHA-256 of the request ‖ all that precedes)
//
// The tower chooses each nonce and accepts it once. The client's random salt makes each reply unique.
type (
	// A recordID derives from the secret key, so the opponent cannot name the record.
	recordID [16]byte
	nonce    [16]byte
)

const (
	saltSize          = 16
	requestHeaderSize = len(recordID{}) + len(nonce{}) + saltSize
	tagSize           = sha256.Size

	recordIDLabel     = "record id"
	replyLabel        = "reply"
	registrationLabel = "hotpotato tower registration"
)

func newNonce() (n nonce) {
	rand.Read(n[:])
	return n
}

// An authenticator is an exported tower key.
type authenticator [32]byte

func (a authenticator) computeTag(label string, parts ...[]byte) []byte {
	mac := hmac.New(sha256.New, a[:])
	mac.Write([]byte("hotpotato tower " + label + "\x00"))
	for _, part := range parts {
		mac.Write(part)
	}
	return mac.Sum(nil)
}

func (a authenticator) deriveRecordID() recordID { return recordID(a.computeTag(recordIDLabel)) }

func (a authenticator) buildRequest(op operation, current nonce, payload []byte) []byte {
	id, salt := a.deriveRecordID(), newNonce()
	body := slices.Concat(id[:], current[:], salt[:], payload)
	return append(body, a.computeTag(string(op), body)...)
}

// A request is parsed, and not yet authenticated.
type request struct {
	id                 recordID
	nonce              nonce
	payload, body, tag []byte
}

func parseRequest(message []byte) (request, error) {
	if len(message) < requestHeaderSize+tagSize {
		return request{}, fmt.Errorf("%w: it has %d bytes, and the minimum is %d", ErrInvalid, len(message), requestHeaderSize+tagSize)
	}
	body, tag := message[:len(message)-tagSize], message[len(message)-tagSize:]
	return request{id: recordID(body), nonce: nonce(body[len(recordID{}):]), payload: body[requestHeaderSize:], body: body, tag: tag}, nil
}

func (a authenticator) verifyRequest(op operation, r request) bool {
	return hmac.Equal(r.tag, a.computeTag(string(op), r.body))
}

func (a authenticator) buildReply(requestMessage []byte, next nonce, payload []byte) []byte {
	requestHash, body := sha256.Sum256(requestMessage), slices.Concat(next[:], payload)
	return append(body, a.computeTag(replyLabel, requestHash[:], body)...)
}

func (a authenticator) openReply(requestMessage, reply []byte) (next nonce, payload []byte, err error) {
	if len(reply) < len(next)+tagSize {
		return nonce{}, nil, ErrForgedReply
	}
	next, payload = nonce(reply), reply[len(next):len(reply)-tagSize]
	if !hmac.Equal(reply, a.buildReply(requestMessage, next, payload)) {
		return nonce{}, nil, ErrForgedReply
	}
	return next, payload, nil
}

var registrationKEM = hpke.DHKEM(ecdh.X25519())

// sealRegistration hides the tower key from whoever reads the traffic or a proxy's log.
func sealRegistration(registrationKey []byte, r registration) ([]byte, error) {
	key, err := registrationKEM.NewPublicKey(registrationKey)
	if err != nil {
		return nil, fmt.Errorf("invalid registration_key: %w", err)
	}
	return hpke.Seal(key, hpke.HKDFSHA256(), hpke.ChaCha20Poly1305(), []byte(registrationLabel), encode(r))
}

func openRegistration(key hpke.PrivateKey, message []byte) (registration, error) {
	plaintext, err := hpke.Open(key, hpke.HKDFSHA256(), hpke.ChaCha20Poly1305(), []byte(registrationLabel), message)
	if err != nil {
		return registration{}, fmt.Errorf("%w: it is not sealed to the current registration_key", ErrInvalid)
	}
	return decode[registration](plaintext)
}
