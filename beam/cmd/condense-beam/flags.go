package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	condense "github.com/condense-go/condense/beam"
	"github.com/condense-go/condense/files"
)

const help = `Usage: condense-beam [flags] PATTERN...

Find the optimal codebook of the values in all files that match: whatever "condense fit" reads,
on local paths, gs:// or s3://. "condense fit --codebook" reads the result.

Examples:
  condense-beam -k 16 'shards/*.npy' > codebook.json
  condense-beam -k 5 --column rate 'data/part-*.csv' -o breaks.json
  condense-beam --tensor embed.weight 's3://models/run7/*.safetensors' -o s3://models/run7.json \
      --runner flink --endpoint localhost:8099

Flags:
  -k N                   the number of levels (16)
  -o FILE                where to write the codebook; without it or with -, to stdout
  --zero                 make one level exactly 0
  --symmetric            make the levels pairs of opposite sign
  --skip-non-finite      leave out NaN and infinities
  --tensor NAME          the tensor to read from each file; repeatable
  --weights-tensor NAME  its weights, in the same file; one for each --tensor
  --column NAME          the column of a table; by default the only numeric one
  --weights-column NAME  its weights
  --decimal point|comma  the decimal mark
  --separator CHAR       the character between cells, or tab
  --missing VALUE        a word or number that stands for no data; repeatable
  --column-number N, --header-line N, --skip N, --strip-marks, --sheet NAME, --encoding NAME,
  --where COLUMN=TEXT, --exclude COLUMN=TEXT
                         as in "condense fit --help"
  --passes N             the most passes over the files (6)
  --memory SIZE          the memory of one sketch (4GiB); a fit that needs more is not exact
  --split SIZE           about how much of a file one task reads (64MiB)
  --demo                 fit a synthetic sample of 4 million values, in place of files
  --runner NAME          direct (in this process), prism, flink, spark or dataflow
  --help-runner          list the flags of Beam and its runners too
`

// options are what the command line asks for.
type options struct {
	patterns []string
	output   string
	demo     bool
	settings condense.Settings
	split    files.SplitSettings
}

// usageError is a mistake on the command line.
type usageError struct{ error }

// declareFlags uses package flag, as Beam's runners do. Their texts are in help.
func declareFlags(set *flag.FlagSet) *options {
	const ours = "see --help"
	o := new(options)
	quantizer, table := &o.settings.Quantizer, &o.split.Table
	set.IntVar(&o.settings.K, "k", 16, ours)
	set.StringVar(&o.output, "o", "-", ours)
	set.BoolVar(&quantizer.Zero, "zero", false, ours)
	set.BoolVar(&quantizer.Symmetric, "symmetric", false, ours)
	set.BoolVar(&quantizer.SkipNonFinite, "skip-non-finite", false, ours)
	set.Func("tensor", ours, appendTo(&o.split.Tensors))
	set.Func("weights-tensor", ours, appendTo(&o.split.WeightsTensors))
	set.StringVar(&table.Column, "column", "", ours)
	set.StringVar(&table.WeightsColumn, "weights-column", "", ours)
	set.StringVar(&table.Decimal, "decimal", "", ours)
	set.StringVar(&table.Separator, "separator", "", ours)
	set.Func("missing", ours, appendTo(&o.split.Missing))
	set.IntVar(&table.ColumnNumber, "column-number", 0, ours)
	set.Func("header-line", ours, headerLineInto(&table.HeaderLine))
	set.IntVar(&table.Skip, "skip", 0, ours)
	set.BoolVar(&table.StripMarks, "strip-marks", false, ours)
	set.StringVar(&table.Sheet, "sheet", "", ours)
	set.StringVar(&table.Encoding, "encoding", "", ours)
	set.Func("where", ours, appendMatch(&o.split.Where))
	set.Func("exclude", ours, appendMatch(&o.split.Exclude))
	set.IntVar(&o.settings.Passes, "passes", 6, ours)
	set.Func("memory", ours, sizeInto(&quantizer.MemoryLimit))
	set.Func("split", ours, sizeInto(&o.split.Size))
	set.BoolVar(&o.demo, "demo", false, ours)

	set.Usage = func() { fmt.Fprintln(os.Stderr, "see --help") }
	for _, name := range []string{"help", "h"} {
		set.BoolFunc(name, ours, thenExit(func() { fmt.Print(help) }))
	}
	set.BoolFunc("help-runner", ours, thenExit(func() {
		set.SetOutput(os.Stdout)
		set.PrintDefaults()
	}))
	return o
}

func appendTo(list *[]string) func(string) error {
	return func(value string) error {
		*list = append(*list, value)
		return nil
	}
}

func appendMatch(list *[]files.Match) func(string) error {
	return func(value string) error {
		column, text, isPair := strings.Cut(value, "=")
		if !isPair {
			return errors.New("it is not COLUMN=TEXT")
		}
		*list = append(*list, files.Match{Column: column, Text: text})
		return nil
	}
}

func headerLineInto(line *int) func(string) error {
	return func(text string) error {
		number, err := strconv.ParseUint(text, 10, 31)
		*line = cmp.Or(int(number), files.NoHeader)
		return err
	}
}

func sizeInto(size *int64) func(string) error {
	return func(text string) error {
		bytes, err := humanize.ParseBytes(text)
		*size = int64(bytes)
		if err != nil || *size < 1 {
			return fmt.Errorf("%q is no size, such as 256MiB", text)
		}
		return nil
	}
}

func thenExit(show func()) func(string) error {
	return func(string) error {
		show()
		os.Exit(0)
		return nil
	}
}

// parseAnywhere parses flags that stand before, between or after the other arguments, which it returns.
func parseAnywhere(set *flag.FlagSet, args []string) (others []string) {
	for {
		_ = set.Parse(args) // it exits on an error
		rest := set.Args()
		isEnded := len(rest) < len(args) && args[len(args)-len(rest)-1] == "--"
		if len(rest) == 0 || isEnded {
			return append(others, rest...)
		}
		others, args = append(others, rest[0]), rest[1:]
	}
}
