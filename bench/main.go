// Bench runs every benchmark that has a target, and prints each figure beside it. Run it with
// `make bench`, which builds the programs that it times.
package main

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"hotpotato/internal/cli"
)

type command struct {
	Parts  []string `arg:"" optional:"" help:"Which to run: engine, chain, long, house, tower, other, window, hub (default: all)."`
	Shared string   `default:"../shared" type:"path" help:"The directory that holds the yardstick and hubcheck."`
	Hands  int      `default:"10000" help:"The length of the long session."`
}

func main() {
	cli.Program{Name: "bench", Description: "Measure Hot Potato against its targets.", Examples: []string{"bench long --hands 100000"}}.Main(&command{})
}

func (c *command) Run(ctx context.Context) error {
	y, err := measureYardstick(ctx, c.Shared)
	if err != nil {
		return err
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	defer table.Flush()
	fmt.Fprintf(table, "Figure\tMeasured\tTarget\nY: one BLS signing and verification\t%.2f ms\t\n", y)
	for _, group := range c.listGroups() {
		if len(c.Parts) > 0 && !slices.Contains(c.Parts, group.name) {
			continue
		}
		fmt.Fprintln(os.Stderr, "measuring:", group.name)
		output, err := runCommand(ctx, group.command[0], group.command[1:]...)
		if err != nil {
			return err
		}
		figures := parseBenchmarkOutput(output)
		for _, row := range group.rows {
			line, err := row.format(figures, y)
			if err != nil {
				return err
			}
			fmt.Fprintln(table, line)
		}
	}
	return nil
}

// measureYardstick returns Y, in milliseconds.
func measureYardstick(ctx context.Context, shared string) (float64, error) {
	output, err := runCommand(ctx, "go", "run", "-C", shared+"/yardstick", ".")
	if err != nil {
		return 0, err
	}
	return strconv.ParseFloat(strings.TrimSpace(output), 64)
}

func runCommand(ctx context.Context, program string, arguments ...string) (string, error) {
	var out bytes.Buffer
	command := exec.CommandContext(ctx, program, arguments...)
	command.Stdout, command.Stderr = &out, os.Stderr
	if err := command.Run(); err != nil {
		return "", fmt.Errorf("%s: %w: %s", command, err, &out)
	}
	return out.String(), nil
}

// parseBenchmarkOutput parses Go's benchmark format into the values seen for
// each "Name unit".
func parseBenchmarkOutput(output string) map[string][]float64 {
	figures := map[string][]float64{}
	for line := range strings.Lines(output) {
		fields := strings.Fields(line)
		if len(fields) < 4 || !strings.HasPrefix(fields[0], "Benchmark") {
			continue
		}
		name, _, _ := strings.Cut(strings.TrimPrefix(fields[0], "Benchmark"), "-")
		for pair := range slices.Chunk(fields[2:], 2) {
			if value, err := strconv.ParseFloat(pair[0], 64); err == nil && len(pair) == 2 {
				figures[name+" "+pair[1]] = append(figures[name+" "+pair[1]], value)
			}
		}
	}
	return figures
}

// A reportRow is one figure and its target, or 0 for none. The target is an upper
// bound, unless the unit is timesAsFast.
type reportRow struct {
	label, figure, unit string
	target              float64
}

const timesAsFast = "times as fast"

// format returns the report line for the median of r's figure, with nanoseconds
// converted to r.unit.
func (r reportRow) format(figures map[string][]float64, y float64) (string, error) {
	values := slices.Sorted(slices.Values(figures[r.figure]))
	if len(values) == 0 {
		return "", fmt.Errorf("no benchmark reported %q", r.figure)
	}
	value := values[len(values)/2]
	if strings.Contains(r.figure, "ns/") {
		value /= map[string]float64{"Y": y * 1e6, "s": 1e9, "ms": 1e6, "µs": 1e3}[r.unit]
	}
	line := fmt.Sprintf("%s\t%s %s\t", r.label, strconv.FormatFloat(value, 'f', max(0, 2-int(math.Log10(max(value, 1)))), 64), r.unit)
	if r.target > 0 {
		line += fmt.Sprintf("%g %s", r.target, r.unit)
		isMissed := value > r.target
		if r.unit == timesAsFast {
			isMissed = value < r.target
		}
		if isMissed {
			line += "  MISSED"
		}
	}
	return line, nil
}
