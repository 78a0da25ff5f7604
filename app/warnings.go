package app

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"hotpotato/app/binding"
	"hotpotato/app/widgets"
	"hotpotato/engine"
	"hotpotato/session/api"
)

// listDashboards returns the current dashboards of player, oldest first.
func listDashboards(player api.Player) []api.Dashboard {
	objects := api.Watch(player, api.KindDashboard)
	defer objects.Close()
	_, _ = objects.Next(context.Background()) // the snapshot is always ready, and a stopped player has no table
	return api.All[api.Dashboard](objects)
}

// sortByDeadline returns the dashboards that have a deadline: first those that await our move, and
// within each group the earliest first.
func sortByDeadline(dashboards []api.Dashboard) []api.Dashboard {
	rank := func(d api.Dashboard) int {
		if d.Awaited == engine.AwaitOurMove {
			return 0
		}
		return 1
	}
	due := slices.DeleteFunc(slices.Clone(dashboards), func(d api.Dashboard) bool { return d.Deadline == nil })
	slices.SortStableFunc(due, func(a, b api.Dashboard) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a.Deadline.Blocks, b.Deadline.Blocks))
	})
	return due
}

// describeDeadlines has a line for each running deadline, saying what is awaited and for how long.
func describeDeadlines(dashboards []api.Dashboard) string {
	return groupByText(sortByDeadline(dashboards), len(dashboards) > 1, func(d api.Dashboard) string { return d.StatusText })
}

// describeAlarms has a line for each distinct alarm.
func describeAlarms(dashboards []api.Dashboard) string {
	return groupByText(dashboards, len(dashboards) > 1, func(d api.Dashboard) string { return widgets.Capitalize(d.Alarm) })
}

// groupByText returns one line for each distinct, non-empty result of getText. With withAliases, a
// line starts with the opponents that it is about.
func groupByText(dashboards []api.Dashboard, withAliases bool, getText func(api.Dashboard) string) string {
	var lines []string
	groups := map[string][]api.Dashboard{}
	for _, dashboard := range dashboards {
		if text := getText(dashboard); text != "" {
			if groups[text] == nil {
				lines = append(lines, text)
			}
			groups[text] = append(groups[text], dashboard)
		}
	}
	if withAliases {
		for i, text := range lines {
			lines[i] = "With " + binding.JoinAliases(groups[text]) + ": " + text
		}
	}
	return strings.Join(lines, "\n")
}
