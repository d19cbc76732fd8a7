// Condense finds the optimal levels for quantizing a set of numbers.
// Run "condense --help" for its commands.
package main

import (
	"github.com/alecthomas/kong"

	"github.com/condense-go/condense/cmd/condense/internal/attributes"
	"github.com/condense-go/condense/cmd/condense/internal/bench"
	"github.com/condense-go/condense/cmd/condense/internal/classifier"
	"github.com/condense-go/condense/cmd/condense/internal/cli"
	"github.com/condense-go/condense/cmd/condense/internal/cpu"
	"github.com/condense-go/condense/cmd/condense/internal/demo"
	"github.com/condense-go/condense/cmd/condense/internal/eval"
	"github.com/condense-go/condense/cmd/condense/internal/export"
	"github.com/condense-go/condense/cmd/condense/internal/fit"
	"github.com/condense-go/condense/cmd/condense/internal/grammar"
	"github.com/condense-go/condense/cmd/condense/internal/inspect"
	"github.com/condense-go/condense/cmd/condense/internal/kind"
	"github.com/condense-go/condense/cmd/condense/internal/lm"
	"github.com/condense-go/condense/cmd/condense/internal/pack"
	"github.com/condense-go/condense/cmd/condense/internal/parser"
	"github.com/condense-go/condense/cmd/condense/internal/predict"
	"github.com/condense-go/condense/cmd/condense/internal/segment"
	"github.com/condense-go/condense/cmd/condense/internal/tagger"
	"github.com/condense-go/condense/cmd/condense/internal/train"
	"github.com/condense-go/condense/cmd/condense/internal/unpack"
	"github.com/condense-go/condense/cmd/condense/internal/worker"
)

// kinds lists the kinds of model. Each brings its own train, predict, eval and inspect.
func kinds() []kind.Kind {
	return []kind.Kind{
		classifier.Kind(),
		tagger.Kind(),
		parser.Kind(),
		lm.Kind(),
		grammar.Kind(),
		attributes.Kind(),
	}
}

// commands lists the subcommands. Each is a struct of flags in a package of its
// own, with a Help method that gives examples and the method
//
//	Run(ctx context.Context, c *console.Console) error
type commands struct {
	Fit     fit.Command     `cmd:"" help:"Find the optimal levels for the values in files."`
	Segment segment.Command `cmd:"" help:"Cut a sequence into the best runs, in its given order."`
	Pack    pack.Command    `cmd:"" help:"Shrink a model file to a few bits a weight."`
	Unpack  unpack.Command  `cmd:"" help:"Restore a packed file to its original format."`
	Inspect inspect.Command `cmd:"" help:"List what a file holds."`
	Train   train.Command   `cmd:"" help:"Train a model whose weights take a few values."`
	Predict predict.Command `cmd:"" help:"Label the lines of a file with a model."`
	Eval    eval.Command    `cmd:"" help:"Score a model on labelled lines, and give its size."`
	Export  export.Command  `cmd:"" help:"Write a language model as an ARPA file."`

	Attributes attributes.Command `cmd:"" help:"Turn product listings into a table of their attributes."`

	Demo  demo.Command  `cmd:"" help:"Fit a synthetic sample, to see the program work."`
	Bench bench.Command `cmd:"" help:"Time the kernels and whole fits on this machine."`
	CPU   cpu.Command   `cmd:"" name:"cpu" help:"Show the processor and the kernels chosen for it."`

	Worker worker.Command `cmd:"" hidden:"" help:"Serve the Python package."`

	Version kong.VersionFlag `help:"Show the version."`
}

func newCommands() *commands {
	all := kinds()
	return &commands{
		Inspect: inspect.New(all), Train: train.New(all), Predict: predict.New(all), Eval: eval.New(all),
		Export: export.New(all), Worker: worker.New(all),
	}
}

func (*commands) Description() string {
	return `Find the optimal levels for quantizing a set of numbers.

Examples:

	condense fit model.safetensors --tensor embeddings -k 16
	echo 2 3 7 8 19 | condense fit -k 2`
}

func main() { cli.Main(newCommands()) }
