// Package cli is the command-line handling that the three programs share: flag decoding, --help with
// examples, --version, a one-line error on failure, and a context that a signal cancels.
package cli

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/alecthomas/kong"
)

// Exit statuses other than success.
const (
	exitFailure = 1
	exitUsage   = 2
)

// version is set by the Makefile.
var version string

// Version returns the version of this build.
func Version() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

// Program describes a command line.
type Program struct {
	Name        string
	Description string
	Examples    []string // complete command lines; a subcommand's help shows those that use it
}

// Main parses the arguments into the kong grammar, calls the chosen command's
// Run method and exits. Run may take a context.Context, which ends at the first
// SIGINT, SIGTERM or SIGHUP; a further SIGINT or SIGTERM kills the process.
func (p Program) Main(grammar any, options ...kong.Option) {
	ctx := newSignalContext()

	var common struct {
		Version kong.VersionFlag `help:"Show the version."`
	}
	parser := kong.Must(grammar, append([]kong.Option{
		kong.Name(p.Name),
		kong.Description(p.Description),
		kong.Embed(&common),
		Mappers(),
		kong.Vars{"version": p.Name + " " + Version()},
		kong.Help(p.printHelp),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}),
		kong.BindTo(ctx, (*context.Context)(nil)),
	}, options...)...)

	command, err := parser.Parse(os.Args[1:])
	if err != nil {
		p.exitWithError(exitUsage, fmt.Errorf("%w (see %s --help)", err, p.Name))
	}
	if err := command.Run(); err != nil {
		p.exitWithError(exitFailure, err)
	}
	os.Exit(0)
}

func newSignalContext() context.Context {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // handling it would undo nohup
		signals = append(signals, syscall.SIGHUP)
		// A closing terminal may send it twice, and the second must not abort the shutdown.
		signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), signals...)
	context.AfterFunc(ctx, stop)
	return ctx
}

func (p Program) exitWithError(status int, cause error) {
	fmt.Fprintf(os.Stderr, "%s: %s\n", p.Name, strings.ReplaceAll(strings.TrimSpace(cause.Error()), "\n", "; "))
	os.Exit(status)
}

func (p Program) printHelp(options kong.HelpOptions, ctx *kong.Context) error {
	if err := kong.DefaultHelpPrinter(options, ctx); err != nil {
		return err
	}
	heading := "\nExamples:\n"
	for _, example := range p.Examples {
		if command := ctx.Selected(); command == nil || strings.Contains(example, p.Name+" "+command.Path()) {
			fmt.Fprintf(ctx.Stdout, "%s  %s\n", heading, example)
			heading = ""
		}
	}
	return nil
}
