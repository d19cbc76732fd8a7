// Condense finds the optimal levels for quantizing a set of numbers.
// Run "condense --help" for its commands.
package main

import (
	"github.com/alecthomas/kong"
)

// kinds lists the kinds of model. Each brings its own train, predict, eval and inspect.
func kinds() []KindKind {
	return []KindKind{
		ClassifierKind(),
		TaggerKind(),
		ParserKind(),
	}
}

// commands lists the subcommands. Each is a struct of flags in a package of its
// own, with a Help method that gives examples and the method
//
//	Run(ctx context.Context, c *console.Console) error
type commands struct {
	Fit     FitCommand     `cmd:"" help:"Find the optimal levels for the values in files."`
	Pack    PackCommand    `cmd:"" help:"Shrink a model file to a few bits a weight."`
	Unpack  UnpackCommand  `cmd:"" help:"Restore a packed file to its original format."`
	Inspect InspectCommand `cmd:"" help:"List what a file holds."`
	Train   TrainCommand   `cmd:"" help:"Train a model whose weights take a few values."`
	Predict PredictCommand `cmd:"" help:"Label the lines of a file with a model."`
	Eval    EvalCommand    `cmd:"" help:"Score a model on labelled lines, and give its size."`
	Demo    DemoCommand    `cmd:"" help:"Fit a synthetic sample, to see the program work."`
	Bench   BenchCommand   `cmd:"" help:"Time the kernels and whole fits on this machine."`
	CPU     CpuCommand     `cmd:"" name:"cpu" help:"Show the processor and the kernels chosen for it."`

	Version kong.VersionFlag `help:"Show the version."`
}

func newCommands() *commands {
	all := kinds()
	return &commands{Inspect: InspectNew(all), Train: TrainNew(all), Predict: PredictNew(all), Eval: EvalNew(all)}
}

func (*commands) Description() string {
	return `Find the optimal levels for quantizing a set of numbers.

Examples:

	condense fit model.safetensors --tensor embeddings -k 16
	echo 2 3 7 8 19 | condense fit -k 2`
}

func main() { Main(newCommands()) }
