package walletconnect

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"

	"hotpotato/engine/chia"
)

// A dialect is one wallet implementation's methods and result formats for an
// address, a balance and a payment.
type dialect struct {
	addressMethod, balanceMethod, payMethod string // methods
	addressParams, balanceParams            map[string]any
	// readAddress and readBalance extract the value from a sessionResult.
	readAddress func(sessionResult) string
	readBalance func(sessionResult) (balance, error)
	// explainRefusal names the cause of an error that proves that nothing was paid, and otherwise returns "".
	explainRefusal    func(*remoteError) string
	promptsForBalance bool
	// simulatorChain is the wallet's chain id for a simulator, and testnetName what it means by testnetChain.
	simulatorChain, testnetName string
}

func (d dialect) methods() []string { return []string{d.addressMethod, d.balanceMethod, d.payMethod} }

type balance struct{ spendable, confirmed chia.Mojos }

// A sessionResult has the fields of either dialect.
type sessionResult struct {
	Data      json.RawMessage `json:"data"`
	Address   string          `json:"address"`
	Spendable *jsonAmount     `json:"spendable"`
	Confirmed jsonAmount      `json:"confirmed"`
}

var errNoBalance = errors.New("the wallet's answer has no balance")

var chiaGUI = dialect{
	addressMethod: "chia_getCurrentAddress", addressParams: map[string]any{},
	balanceMethod: "chia_getWalletBalance", balanceParams: map[string]any{"walletId": 1},
	payMethod: "chia_sendTransaction",
	readAddress: func(r sessionResult) (address string) {
		_ = json.Unmarshal(r.Data, &address) // an empty address is refused with the rest
		return address
	},
	readBalance: func(r sessionResult) (balance, error) {
		var data struct {
			Spendable *jsonAmount `json:"spendableBalance"`
			Confirmed jsonAmount  `json:"confirmedWalletBalance"`
		}
		if err := json.Unmarshal(r.Data, &data); err != nil || data.Spendable == nil {
			return balance{}, errors.Join(errNoBalance, err)
		}
		return balance{spendable: chia.Mojos(*data.Spendable), confirmed: chia.Mojos(data.Confirmed)}, nil
	},
	explainRefusal:    explainGUIRefusal,
	promptsForBalance: true,
	simulatorChain:    testnetChain, testnetName: "a test network",
}

var sage = dialect{
	addressMethod: "chia_getAddress", addressParams: map[string]any{},
	balanceMethod: "chip0002_getAssetBalance", balanceParams: map[string]any{"type": nil, "assetId": nil},
	payMethod:   "chia_send",
	readAddress: func(r sessionResult) string { return r.Address },
	readBalance: func(r sessionResult) (balance, error) {
		if r.Spendable == nil {
			return balance{}, errNoBalance
		}
		return balance{spendable: chia.Mojos(*r.Spendable), confirmed: chia.Mojos(r.Confirmed)}, nil
	},
	explainRefusal: explainSageRefusal,
	simulatorChain: customChain, testnetName: chia.Testnet11.Name,
}

// dialectOf selects by wallet name, because Sage up to 0.13.1 grants every
// method whether it has it or not.
func dialectOf(name string) dialect {
	if strings.HasPrefix(name, "Sage") {
		return sage
	}
	return chiaGUI
}

func allMethods() []string { return append(chiaGUI.methods(), sage.methods()...) }

// jsonAmount is mojos as a number, a decimal string or JavaScript's "123n". A
// value over 64 bits saturates.
type jsonAmount chia.Mojos

func (a *jsonAmount) UnmarshalJSON(data []byte) error {
	const maxDigits = 64
	digits := strings.TrimSuffix(strings.Trim(string(data), `"`), "n")
	value, ok := new(big.Int).SetString(digits[:min(len(digits), maxDigits)], 10)
	switch {
	case !ok || value.Sign() < 0 || len(digits) > maxDigits:
		return fmt.Errorf("%.40s is not an amount of mojos", data)
	case value.IsUint64():
		*a = jsonAmount(value.Uint64())
	default:
		*a = math.MaxUint64
	}
	return nil
}

func formatMojos(mojos chia.Mojos) string { return strconv.FormatUint(uint64(mojos), 10) }
