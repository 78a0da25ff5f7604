package wallets

import (
	"maps"
	"regexp"
	"slices"

	"hotpotato/chain/rpc"
	"hotpotato/session/api"
)

// nodeEntryPattern matches one entry in a list of nodes.
var nodeEntryPattern = regexp.MustCompile(`[^,;\s\v\x{85}\pZ]+`)

// RedactFields returns a copy of a wallet's fields that is safe to show: its node URLs have no access keys.
func RedactFields(fields map[string]string) map[string]string {
	redacted := maps.Clone(fields)
	if nodeList, ok := fields[api.NodeField]; ok {
		redacted[api.NodeField] = nodeEntryPattern.ReplaceAllStringFunc(nodeList, rpc.RedactURL)
	}
	return redacted
}

// RestoreFields reverses [RedactFields]: it replaces each node URL in fields that is the redacted
// form of one in saved. A caller can therefore submit the fields that it was shown.
func RestoreFields(fields, saved map[string]string) {
	nodeList, ok := fields[api.NodeField]
	if !ok {
		return
	}
	candidates := nodeEntryPattern.FindAllString(saved[api.NodeField], -1)
	fields[api.NodeField] = nodeEntryPattern.ReplaceAllStringFunc(nodeList, func(entry string) string {
		// Each candidate is used once, since URLs that differ only in their keys have one redacted form.
		if index := slices.IndexFunc(candidates, func(candidate string) bool { return rpc.RedactURL(candidate) == entry }); index >= 0 {
			entry = candidates[index]
			candidates = slices.Delete(candidates, index, index+1)
		}
		return entry
	})
}
