package walletconnect

import (
	"errors"
	"fmt"

	"hotpotato/chain"
)

// Wallets' error codes.
const (
	codeNotGranted     = 3001
	codeSageFailure    = 4001 // Sage's code for a rejection, and for any failure with no code of its own
	codeUnauthorized   = 4100
	codeDeclined       = 5000
	codeWrongChain     = 5100
	codeTooManyPrompts = -32005
)

// sageRejectionMessage is all that tells a rejection from Sage's other failures with the same code.
const sageRejectionMessage = "User rejected the request"

const causeDeclined = "the payment was declined in the wallet"

func explainGUIRefusal(e *remoteError) string {
	switch e.Code {
	case codeDeclined:
		return causeDeclined
	case codeNotGranted:
		return "the wallet has not granted payments from this key"
	case codeWrongChain:
		return "the wallet is on another network"
	}
	return ""
}

func explainSageRefusal(e *remoteError) string {
	switch {
	case e.Code == codeSageFailure && e.Message == sageRejectionMessage:
		return causeDeclined
	case e.Code == codeUnauthorized:
		return "another key or network is open in the wallet"
	case e.Code == codeTooManyPrompts:
		return "the wallet has too many prompts waiting"
	}
	return ""
}

// explainPaymentError names the cause of err. The result wraps [chain.ErrNotPaid] only if the
// wallet's answer proves that it sent nothing.
func (d dialect) explainPaymentError(err error) error {
	if errors.Is(err, errNullResult) {
		// This is how Sage up to 0.13.1 declines, which it can do while an approval is running.
		return errors.New(causeDeclined)
	}
	if reply, ok := errors.AsType[*remoteError](err); ok {
		if cause := d.explainRefusal(reply); cause != "" {
			return fmt.Errorf("%s: it answered %w, so %w", cause, reply, chain.ErrNotPaid)
		}
	}
	return err
}

// explainPairingError names the cause of a failed session proposal for the network networkName.
func explainPairingError(err error, networkName string) error {
	if reply, ok := errors.AsType[*remoteError](err); ok {
		switch reply.Code {
		case codeDeclined:
			return fmt.Errorf("the connection was declined in the wallet: it answered %w", reply)
		case codeSageFailure:
			return fmt.Errorf("the wallet is not on %s, or has another prompt open: it answered %w", networkName, reply)
		case codeWrongChain:
			return fmt.Errorf("the wallet is not on %s: it answered %w", networkName, reply)
		}
	}
	return fmt.Errorf("the wallet was not paired: %w", err)
}

// isWalletError reports whether err is an error response from the wallet.
func isWalletError(err error) bool {
	_, ok := errors.AsType[*remoteError](err)
	return ok
}
