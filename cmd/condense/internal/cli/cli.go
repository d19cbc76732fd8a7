// Package cli is the program around its commands: it reads the command line, watches for
// signals, and turns an error into a message and an exit status.
package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"reflect"
	"runtime/debug"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/condense-go/condense/cmd/condense/internal/console"
	"github.com/condense-go/condense/internal/synth"
	"github.com/condense-go/condense/kernels"
)

const (
	exitFailure     = 1
	exitUsage       = 2
	exitInterrupted = 130
	exitClosedPipe  = 141
)

// Commands is a pointer to a struct of commands for kong.
type Commands interface{ Description() string }

// Main runs the program on its own streams and arguments, and exits.
func Main(commands Commands) {
	c := console.New(os.Stdin, os.Stdout, os.Stderr)
	status := Run(watchSignals(c), c, commands, os.Args[1:])
	exiting.Lock()
	if status == exitClosedPipe {
		dieOfClosedPipe()
	}
	os.Exit(status)
}

// Run is the whole program. It returns the exit status.
func Run(ctx context.Context, c *console.Console, commands Commands, args []string) int {
	err := dispatch(ctx, c, commands, args)
	c.Discard()
	err = cmp.Or(c.Flush(), err)
	switch {
	case err == nil:
		return 0
	case ctx.Err() != nil:
		c.NoteInterrupt()
		return exitInterrupted
	case console.IsClosedPipe(err):
		return exitClosedPipe
	}
	c.Note(err)
	if _, ok := errors.AsType[console.UsageError](err); ok {
		return exitUsage
	}
	return exitFailure
}

func dispatch(ctx context.Context, c *console.Console, commands Commands, args []string) error {
	if len(args) == 0 {
		args = []string{"--help"}
	} else if args[0] == "help" {
		args = append(args[1:], "--help")
	}
	answered := false // by --help or --version
	grammar, err := kong.New(commands,
		kong.Name("condense"),
		kong.Description(commands.Description()),
		Vars(),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, WrapUpperBound: 100}),
		kong.Writers(c.Stdout, c.Stderr),
		kong.Exit(func(int) { answered = true }),
		kong.BindFor(ctx),
		kong.KindMapper(reflect.String, kong.MapperFunc(anyBytes)),
	)
	if err != nil {
		return err
	}
	line, err := grammar.Parse(args)
	if answered {
		return nil
	}
	if err != nil {
		return console.Usagef("%s\nRun \"%s --help\" for usage", console.Message(err), commandOf(err))
	}
	if err := kernels.Detected().OverrideErr; err != nil {
		return fmt.Errorf("CONDENSE_CPU: %w", err)
	}
	noteRepeats(c, line)
	return line.Run(c)
}

// Vars returns the variables that the commands' tags use.
func Vars() kong.Vars {
	return kong.Vars{"version": "condense " + version(), "distributions": strings.Join(synth.Names(), ", ")}
}

// commandOf returns the command within which the command line went wrong.
func commandOf(err error) string {
	fault, ok := errors.AsType[*kong.ParseError](err)
	if !ok || fault.Context == nil || fault.Context.Selected() == nil {
		return "condense"
	}
	return fault.Context.Selected().FullPath()
}

// version is the module's version, which Go takes from the repository.
func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
