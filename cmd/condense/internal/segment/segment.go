// Package segment is the command that cuts a sequence into runs, in its given order.
package segment

import (
	"cmp"
	"context"
	"errors"
	"math"

	"github.com/condense-go/condense/cmd/condense/internal/console"
	"github.com/condense-go/condense/cmd/condense/internal/flags"
	"github.com/condense-go/condense/cmd/condense/internal/reading"
	"github.com/condense-go/condense/cmd/condense/internal/show"
	"github.com/condense-go/condense/files"
	"github.com/condense-go/condense/quant"
)

// Command is "condense segment".
type Command struct {
	File string `arg:"" optional:"" default:"-" help:"An array, a table or plain numbers. \"-\" or none reads stdin."`
	K    int    `short:"k" required:"" placeholder:"N" help:"The number of segments."`

	reading.Flags

	Tensor        string `single:"" placeholder:"NAME" help:"The tensor to read."`
	Weights       string `single:"" placeholder:"FILE" help:"A weight for each value."`
	SkipNonFinite bool   `help:"Leave out NaN and infinities, and count them."`

	Out    string         `single:"" placeholder:"FILE" help:"Write the table or the values with their segments."`
	Memory flags.ByteSize `placeholder:"SIZE" help:"Use at most this much memory for data, such as 256MB, or fail."`
	JSON   bool           `help:"Print JSON."`
}

// Help is the text under the usage.
func (*Command) Help() string {
	return `Cuts the values, in their order, into the k segments whose means leave the least squared error,
exactly. Unlike the classes of fit, two segments may have the same level. It reads what fit reads.

Examples:

	echo 1 1 2 9 8 9 1 2 | condense segment -k 3
	condense segment river.csv --column flow -k 2 --out eras.csv
	condense segment signal.npy -k 10 --json`
}

// Validate is called by kong, which reports the error as one of usage.
func (cmd *Command) Validate() error {
	err := cmp.Or(cmd.Check(), flags.CheckLevels(cmd.K))
	switch {
	case cmd.Columns() > 1 || len(cmd.WeightsColumn) > 1:
		return errors.New("a sequence is one column, with at most one of weights")
	case console.StdinTwice(cmd.File, cmd.Weights):
		return errors.New("stdin cannot be both the values and the weights")
	case cmd.Out == "-" && cmd.JSON:
		return errors.New("--out - and --json cannot both have stdout")
	}
	return err
}

// Run segments, writes the output and prints the report.
func (cmd *Command) Run(ctx context.Context, c *console.Console) error {
	if cmd.Memory > 0 {
		defer cmd.Memory.CollectWithin()()
	}
	settings := files.FitSettings{
		K: cmd.K, WriteBack: cmd.Out != "", Warn: c.Note,
		Quantizer: quant.Settings{SkipNonFinite: cmd.SkipNonFinite, MemoryLimit: int64(cmd.Memory)},
	}
	cmd.Apply(&settings)
	if cmd.Tensor != "" {
		settings.Tensors = []string{cmd.Tensor}
	}
	file, err := c.Open(ctx, cmd.File)
	if err != nil {
		return err
	}
	if cmd.Weights != "" {
		weights, err := c.Open(ctx, cmd.Weights)
		if err != nil {
			return err
		}
		settings.Weights = []*files.File{weights}
	}
	out, err := c.AddOptionalOutput(cmd.Out)
	if err != nil {
		return err
	}
	meter := c.StartMeter("reading")
	defer meter.Stop()
	settings.Progress = meter.Show
	result, err := files.Segment(ctx, file, settings)
	if err != nil {
		return console.AsFlag(err)
	}
	if out != nil {
		if err := reading.WriteBack(ctx, c, meter, out, cmd.Out, 0, result); err != nil {
			return err
		}
	}
	if err := c.Commit(ctx); err != nil || cmd.Out == "-" {
		return err
	}
	meter.Stop()
	if cmd.JSON {
		return c.PrintJSON(reportOf(result))
	}
	printReport(c, result)
	return nil
}

// report is the JSON of a segmentation.
type report struct {
	Segments []segment `json:"segments"`
	Unit     string    `json:"unit"`
	SSE      any       `json:"sse"`
	Skipped  int64     `json:"skipped"`
	Source   string    `json:"source"`
	Column   string    `json:"column,omitempty"`
}

type segment struct {
	First int     `json:"first"`
	Last  int     `json:"last"`
	Count int64   `json:"count"`
	Level float64 `json:"level"`
}

func reportOf(r *files.Segmentation) report {
	s := &r.Segments
	all := report{Unit: r.Unit, SSE: s.SSE, Skipped: s.Skipped, Source: show.JSONText(r.Source), Column: r.Column}
	if math.IsInf(s.SSE, 1) {
		all.SSE = "Infinity" // as in a codebook
	}
	for i, place := range r.Places {
		all.Segments = append(all.Segments, segment{place[0], place[1], s.Counts[i], s.Levels[i]})
	}
	return all
}

func printReport(c *console.Console, r *files.Segmentation) {
	s := &r.Segments
	segments := show.NewTable(">segment", ">from "+r.Unit, ">to", ">count", ">mean")
	for i, place := range r.Places {
		segments.Add(i+1, place[0], place[1], show.Count(s.Counts[i]), show.Digits(s.Levels[i], 12))
	}
	c.PrintTable(segments)
	c.Printf("\n")
	summary := show.NewTable()
	summary.Add("source", r.Source)
	if r.Column != "" {
		summary.Add("column", r.Column)
	}
	if s.Skipped > 0 {
		summary.Add("skipped", show.Count(s.Skipped))
	}
	summary.Add("SSE", show.Digits(s.SSE, 12)+" (the least possible)")
	c.PrintTable(summary)
}
