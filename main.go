// Hotpotato is the desktop client.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"fyne.io/fyne/v2"
	fyneapp "fyne.io/fyne/v2/app"

	"hotpotato/app"
	"hotpotato/app/display"
	"hotpotato/app/sound/speaker"
	"hotpotato/app/tray"
	"hotpotato/internal/cli"
	"hotpotato/internal/crash"
	"hotpotato/session"
	"hotpotato/session/api"
)

type command struct {
	Data     string `help:"The profile's directory. The default is hotpotato in your configuration directory." placeholder:"DIR" type:"path"`
	Practice bool   `help:"Go straight to practice, with play money."`
}

func main() {
	cli.Program{
		Name:        "hotpotato",
		Description: "Play two-player games for Chia, with no house to trust.",
		Examples:    []string{"hotpotato --practice", "hotpotato --data ~/second-profile"},
	}.Main(&command{})
}

// Run shows the window until it is closed or ctx ends.
func (c *command) Run(ctx context.Context) (err error) {
	if c.Data, err = cli.ResolveProfileDir(c.Data, cli.WindowProfile); err != nil {
		return err
	}
	if err := display.Connect(); err != nil {
		return err
	}
	crash.SetReportDirectory(c.Data)
	defer crash.RecoverAndExit()
	app.TuneGarbageCollector()
	fyneapp.SetMetadata(fyne.AppMetadata{ID: app.ID, Name: "Hot Potato", Version: cli.Version()})
	program := fyneapp.NewWithID(app.ID)
	sounds := speaker.New()
	go func() {
		defer crash.RecoverAndExit()
		sounds.Run(ctx)
	}()
	window := app.New(program, app.Options{
		Open: func() (api.Player, error) {
			return session.Open(session.Options{Dir: c.Data, MaxTables: app.MaxTables})
		},
		Dir: c.Data, Practice: c.Practice, Dispatch: display.EnableIdleSleep(), HasTray: tray.Exists, Play: sounds.Play,
	})
	defer context.AfterFunc(ctx, window.Interrupt)()
	if err := display.Show(window.Window); err != nil {
		return errors.Join(err, window.Stop())
	}
	program.Run()
	if risk := window.DescribeQuitRisk(); risk != "" {
		fmt.Fprintln(os.Stderr, risk)
	}
	return window.Stop()
}
