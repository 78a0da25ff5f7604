package present

import (
	"errors"

	"hotpotato/session/api"
	"hotpotato/session/keyring"
)

// DescribeKeyError turns an error of package keyring into an [*api.ActionError] that names its
// field. It returns any other error, or nil, unchanged.
func DescribeKeyError(err error) error {
	switch {
	case errors.Is(err, keyring.ErrLocked), errors.Is(err, keyring.ErrWrongPassphrase):
		return api.RefuseField(api.PassphraseField, "%v", err)
	case errors.Is(err, keyring.ErrShortPassphrase):
		return api.RefuseField(api.NewPassphraseField, "%v", err)
	case errors.Is(err, keyring.ErrNoWallet), errors.Is(err, keyring.ErrUnconfirmed):
		return api.Refuse("%v", err)
	}
	return err
}
