package binding

import (
	"slices"
	"strings"

	"hotpotato/session/api"
)

// ListUnfinished returns the dashboards that have no receipt, oldest first.
func ListUnfinished(objects *api.Cache) []api.Dashboard {
	return slices.DeleteFunc(api.All[api.Dashboard](objects), func(d api.Dashboard) bool { return d.Receipt != nil })
}

// JoinAliases names the opponents, as in "Ann, Bob and Cy".
func JoinAliases(dashboards []api.Dashboard) string {
	var aliases []string
	for _, dashboard := range dashboards {
		aliases = append(aliases, dashboard.Peer.Alias)
	}
	if last := len(aliases) - 1; last > 0 {
		return strings.Join(aliases[:last], ", ") + " and " + aliases[last]
	}
	return strings.Join(aliases, "")
}
