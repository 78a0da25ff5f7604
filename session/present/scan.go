package present

import (
	"fmt"
	"strings"

	"hotpotato/session/api"
)

// SummarizeScan puts a recovery scan's status into sentences.
func (p Presenter) SummarizeScan(scan api.RecoveryScan, isLocked bool) string {
	var sentences []string
	addIf := func(applies bool, format string, args ...any) {
		if applies {
			sentences = append(sentences, fmt.Sprintf(format, args...))
		}
	}
	isWaiting := scan.State == api.ScanWaiting
	addIf(isWaiting && isLocked, "The search for money left by earlier sessions needs the wallet's passphrase.")
	addIf(isWaiting && !isLocked, "The search for money left by earlier sessions starts once the chain can be read.")
	addIf(scan.State == api.ScanSearching, "Searching for money left by earlier sessions: %d keys checked.", scan.IndexCount)
	addIf(scan.Sweeping > 0, "%s is on its way to the wallet, less fees.", p.FormatAmount(scan.Sweeping))
	addIf(scan.Swept > 0, "%s has returned to the wallet, less fees.", p.FormatAmount(scan.Swept))
	addIf(scan.State == api.ScanDone && scan.Swept+scan.Unfinished == 0, "Earlier sessions left no money to recover.")
	addIf(scan.Unfinished > 0, "%s stays as the fee reserve of unfinished channels (%d), and returns once the opponent has ended each on chain.",
		p.FormatAmount(scan.Unfinished), scan.UnfinishedCount)
	addIf(scan.InUse > 0, "%s belongs to this profile's live sessions, which return it themselves.", p.FormatAmount(scan.InUse))
	addIf(scan.Problem != "", "Retrying after an error: %s.", scan.Problem)
	return strings.Join(sentences, " ")
}
