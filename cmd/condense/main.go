// Condense finds the optimal levels for quantizing a set of numbers.
// Run "condense --help" for its commands.
package main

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

	"github.com/condense-go/condense/internal/synth"
	"github.com/condense-go/condense/kernels"
)

// commands lists the subcommands. Each is a struct of flags in a file of its
// own, with a Help method that gives examples and the method
//
//	Run(ctx context.Context, c *console) error
type commands struct {
	Fit     fitCommand     `cmd:"" help:"Find the optimal levels for the values in files."`
	Pack    packCommand    `cmd:"" help:"Shrink a model file to a few bits a weight."`
	Unpack  unpackCommand  `cmd:"" help:"Restore a packed file to its original format."`
	Inspect inspectCommand `cmd:"" help:"List what a file holds."`
	Train   trainCommand   `cmd:"" help:"Train a model whose weights take a few values."`
	Predict predictCommand `cmd:"" help:"Label the lines of a file with a model."`
	Eval    evalCommand    `cmd:"" help:"Score a model on labelled lines, and give its size."`
	Demo    demoCommand    `cmd:"" help:"Fit a synthetic sample, to see the program work."`
	Bench   benchCommand   `cmd:"" help:"Time the kernels and whole fits on this machine."`
	CPU     cpuCommand     `cmd:"" name:"cpu" help:"Show the processor and the kernels chosen for it."`

	Version kong.VersionFlag `help:"Show the version."`
}

const description = `Find the optimal levels for quantizing a set of numbers.

Examples:

	condense fit model.safetensors --tensor embeddings -k 16
	echo 2 3 7 8 19 | condense fit -k 2`

const (
	exitFailure     = 1
	exitUsage       = 2
	exitInterrupted = 130
	exitClosedPipe  = 141
)

func main() {
	c := newConsole(os.Stdin, os.Stdout, os.Stderr)
	status := c.run(watchSignals(c), os.Args[1:])
	exiting.Lock()
	if status == exitClosedPipe {
		dieOfClosedPipe()
	}
	os.Exit(status)
}

// run is the whole program. It returns the exit status.
func (c *console) run(ctx context.Context, args []string) int {
	err := dispatch(ctx, args, c)
	c.batch.Discard()
	err = cmp.Or(c.flush(), err)
	switch {
	case err == nil:
		return 0
	case ctx.Err() != nil:
		c.noteInterrupt()
		return exitInterrupted
	case isClosedPipe(err):
		return exitClosedPipe
	}
	c.notef("%v", err)
	if _, ok := errors.AsType[usageError](err); ok {
		return exitUsage
	}
	return exitFailure
}

// usageError is a mistake on the command line.
type usageError struct{ error }

func dispatch(ctx context.Context, args []string, c *console) error {
	if len(args) == 0 {
		args = []string{"--help"}
	} else if args[0] == "help" {
		args = append(args[1:], "--help")
	}
	answered := false // by --help or --version
	parser, err := kong.New(&commands{},
		kong.Name("condense"),
		kong.Description(description),
		helpVars(),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, WrapUpperBound: 100}),
		kong.Writers(c.stdout, c.stderr),
		kong.Exit(func(int) { answered = true }),
		kong.BindFor(ctx),
		kong.KindMapper(reflect.String, kong.MapperFunc(anyBytes)),
	)
	if err != nil {
		return err
	}
	command, err := parser.Parse(args)
	if answered {
		return nil
	}
	if err != nil {
		name := "condense"
		if parseErr, ok := errors.AsType[*kong.ParseError](err); ok && parseErr.Context != nil && parseErr.Context.Selected() != nil {
			name = parseErr.Context.Selected().FullPath()
		}
		return usageError{fmt.Errorf("%w\nRun \"%s --help\" for usage", err, name)}
	}
	if err := kernels.Detected().OverrideErr; err != nil {
		return fmt.Errorf("CONDENSE_CPU: %w", err)
	}
	c.noteRepeats(command)
	return command.Run(c)
}

// helpVars are what the commands' tags may refer to as ${name}.
func helpVars() kong.Vars {
	return kong.Vars{"version": "condense " + version(), "distributions": strings.Join(synth.Names(), ", ")}
}

// version is the module's version, which Go takes from the repository.
func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
