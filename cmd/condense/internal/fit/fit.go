// Package fit is the command that finds the optimal levels for the values in files.
package fit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/condense-go/condense/cmd/condense/internal/console"
	"github.com/condense-go/condense/cmd/condense/internal/flags"
	"github.com/condense-go/condense/cmd/condense/internal/plots"
	"github.com/condense-go/condense/cmd/condense/internal/reading"
	"github.com/condense-go/condense/files"
	"github.com/condense-go/condense/quant"
)

// Command is "condense fit".
type Command struct {
	Files []string `arg:"" optional:"" name:"file" help:"Arrays, tables or plain numbers. \"-\" or none reads stdin."`

	choiceFlags
	Flags
	tableFlags

	By string `single:"" placeholder:"COLUMN" help:"Fit each group of rows that have the same text in this column."`

	Codebook string `single:"" placeholder:"FILE" help:"Do not fit: use the levels and breaks that --json saved."`
	Out      string `single:"" placeholder:"FILE" help:"Write the table with its classes, or the values with codes."`
	Seed     uint64 `default:"1" help:"The seed of the stochastic rounding in --out."`
	Plot     string `single:"" placeholder:"FILE" help:"Draw the histogram and any curve, as .png, .svg or .pdf."`

	Tensor  []string `sep:"none" placeholder:"NAME" help:"The tensor to read from each file. Repeat it to pool."`
	Weights []string `sep:"none" placeholder:"FILE" help:"A weight for each value. Give it once for each file."`

	WeightsTensor []string `sep:"none" placeholder:"NAME" help:"The tensor of weights, once for each --tensor."`
	SkipNonFinite bool     `help:"Leave out NaN and infinities, and count them."`

	Memory flags.ByteSize `placeholder:"SIZE" help:"Use at most this much memory for data, such as 256MB, or fail."`
	Stats  bool           `help:"Also report the time, the passes over the data, the threads and the kernels."`
}

type tableFlags = reading.Flags

// Help is the text under the usage.
func (*Command) Help() string {
	return `Finds the k levels with the least squared error, exactly. A file is .npy, .npz, .safetensors,
a table (CSV, TSV, .xlsx, Parquet) or plain numbers, and may be compressed with gzip or zstd.
Several are pooled, and large ones are streamed.

Repeat --column to fit several, each apart. Repeat --weights-column for classes that suit several
channels of weights at once.
For comparison, --method quadratic is exact but slow, and bisection is inexact.
--weights-tensor looks in --weights, or else beside the values. "--out -" prints in place of the report.

Examples:

	condense fit model.safetensors --tensor embeddings -k 16
	echo 2 3 7 8 19 | condense fit -k 2
	condense fit weights.npy -k 9 --symmetric --json > codebook.json
	condense fit rates.txt --weights population.txt -k 5
	condense fit shard-*.npy -k 256 --memory 1GB
	condense fit counties.csv --column rate -k 1..9 --plot rate.png --out classed.csv
	condense fit counties.csv --column rate --explain 95% --json > breaks.json
	condense fit census.xlsx --sheet Data --column rate --column income --by state -k 5 --out classed.xlsx
	condense fit stations.csv.gz --column depth --missing=-9999 --exclude station=All -k 5
	condense fit next-month.csv --codebook breaks.json --out classed.csv`
}

// Flags are those that fit and demo share.
type Flags struct {
	Zero      bool `help:"Make one level exactly 0."`
	Symmetric bool `help:"Make the levels ± pairs, with 0 among them if k is odd."`

	Method string `default:"pruned" enum:"pruned,quadratic,bisection" help:"One of ${enum}."`

	Threads int  `placeholder:"N" help:"The most threads to use (default: all)."`
	JSON    bool `help:"Print JSON."`
}

// Quantizer returns the settings that the flags ask for.
func (f *Flags) Quantizer() quant.Settings {
	method, _ := quant.ParseMethod(f.Method) // kong has checked it
	return quant.Settings{Zero: f.Zero, Symmetric: f.Symmetric, Method: method, Threads: f.Threads}
}

// Validate is called by kong, which reports the error as one of usage.
func (cmd *Command) Validate() error {
	if len(cmd.Files) == 0 {
		cmd.Files = []string{"-"}
	}
	constrained := cmd.Zero || cmd.Symmetric
	switch {
	case console.StdinTwice(slices.Concat(cmd.Files, cmd.Weights, []string{cmd.Codebook})...):
		return errors.New("stdin can be only one of the files, weights and codebook")
	case len(cmd.Weights) > 0 && len(cmd.Weights) != len(cmd.Files):
		return fmt.Errorf("give --weights once for each file: found %d for %d", len(cmd.Weights), len(cmd.Files))
	case len(cmd.WeightsTensor) > 0 && len(cmd.WeightsTensor) != max(len(cmd.Tensor), 1):
		return fmt.Errorf("give --weights-tensor once for each --tensor: found %d for %d",
			len(cmd.WeightsTensor), len(cmd.Tensor))
	case cmd.Codebook != "" && (cmd.K.Most > 0 || !cmd.isPlain() || constrained):
		return errors.New("--codebook fixes the levels, so leave out the flags that choose them")
	case cmd.objective() != quant.Mean && constrained:
		return errors.New("--zero and --symmetric do not go with --centre median or --stochastic")
	case cmd.Out == "-" && cmd.JSON:
		return errors.New("--out - and --json cannot both have stdout")
	}
	return cmp.Or(cmd.checkTable(), plots.CheckPath(cmd.Plot), cmd.check(), flags.CheckThreads(cmd.Threads))
}

func (cmd *Command) checkTable() error {
	err := cmd.Check()
	isPlain := cmd.isPlain() && cmd.Codebook == "" && cmd.Quantizer() == quant.Settings{Threads: cmd.Threads}
	switch {
	case cmd.isSeveral() && cmd.Plot != "":
		return errors.New("--plot draws one fit: give one column, and --where in place of --by")
	case len(cmd.WeightsColumn) > 1 && !isPlain:
		return errors.New("several --weights-column go only with a plain fit of means at one k")
	}
	return err
}

// settings returns all but the files and the callbacks.
func (cmd *Command) settings() (files.FitSettings, files.Each) {
	s := files.FitSettings{
		K: cmd.K.Most, MaxError: cmd.MaxError, Explain: (*float64)(cmd.Explain), Quantizer: cmd.Quantizer(),
		Tensors: cmd.Tensor, WeightsTensors: cmd.WeightsTensor,
		KeepValues: cmd.Plot != "", WriteBack: cmd.Out != "",
	}
	if cmd.K.IsRange {
		s.MinK = cmd.K.Least
	}
	s.Quantizer.Objective = cmd.objective()
	s.Quantizer.SkipNonFinite = cmd.SkipNonFinite
	s.Quantizer.MemoryLimit = int64(cmd.Memory)
	each := cmd.Apply(&s)
	each.By = cmd.By
	return s, each
}

// Run fits, writes the outputs and prints the report.
func (cmd *Command) Run(ctx context.Context, c *console.Console) (err error) {
	if cmd.Memory > 0 {
		defer cmd.Memory.CollectWithin()()
	}
	settings, each := cmd.settings()
	settings.Saved, err = readCodebook(ctx, c, cmd.Codebook)
	if err != nil {
		return err
	}
	values, weights, err := cmd.open(ctx, c)
	if err != nil {
		return err
	}
	out, err := cmd.addOutputs(c)
	if err != nil {
		return err
	}

	meter := c.StartMeter("reading")
	defer meter.Stop()
	settings.Weights = weights
	settings.Progress, settings.Warn = meter.Show, c.Note
	results, err := files.FitEach(ctx, values, settings, each)
	if errors.Is(err, files.ErrSeveralTables) {
		return console.Usagef("--out writes one table; " +
			"save the fit of them all with --json, and give it to each with --codebook")
	}
	if err != nil {
		return console.AsFlag(err)
	}
	report := cmd.reportOf(results[0])
	if err := cmd.writeOutputs(ctx, c, out, report, meter); err != nil || cmd.Out == "-" {
		return err
	}
	meter.Stop()
	if cmd.isSeveral() {
		return cmd.printSeveral(c, results)
	}
	return report.Print(c, &cmd.Flags, cmd.Stats)
}

// open opens the files of values, and of weights. A file that is named as both is opened once.
func (cmd *Command) open(ctx context.Context, c *console.Console) (values, weights []*files.File, err error) {
	for i, path := range cmd.Files {
		file, err := c.Open(ctx, path)
		if err != nil {
			return nil, nil, err
		}
		values = append(values, file)
		if len(cmd.Weights) == 0 {
			continue
		}
		if filepath.Clean(cmd.Weights[i]) != filepath.Clean(path) {
			file, err = c.Open(ctx, cmd.Weights[i])
		}
		if err != nil {
			return nil, nil, err
		}
		weights = append(weights, file)
	}
	return values, weights, nil
}
