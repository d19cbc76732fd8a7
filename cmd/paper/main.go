// Paper rebuilds the table of Suzuki and Nagata's two experiments on open
// data, by running condense. docs/paper.md describes it.
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/condense-go/condense/internal/wholefile"
)

type options struct {
	Condense string         `default:"bin/condense" help:"The program to run."`
	Data     string         `default:"../shared/data" help:"The folder that holds ner/bc5cdr and treebank."`
	Out      string         `default:"dist/paper" help:"${out}"`
	Task     []string       `enum:"tagger,parser" default:"tagger,parser" help:"The tasks to train."`
	Rows     *regexp.Regexp `default:"." help:"Train only the rows whose name, such as staged-4, matches."`
}

func main() {
	var o options
	help := kong.Vars{
		"out": "The folder for models, results, table.md and plot.png. A row that is there is not run again.",
	}
	command := kong.Parse(&o, kong.Name("paper"), kong.Description("Rebuild the paper's table and plot."), help)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	command.FatalIfErrorf(o.run(ctx))
}

// result is a row that has been run.
type result struct {
	Flags []string `json:"flags"`
	// Seconds is the processor time of the training.
	Seconds float64 `json:"seconds"`
	// Test is the report of condense eval.
	Test map[string]any `json:"test"`

	row row
}

// number returns a figure of the report, or 0 if it has none of that name.
func (r result) number(key string) float64 {
	v, _ := r.Test[key].(float64)
	return v
}

// run trains the rows that are asked for, and reports on all that have been run.
func (o options) run(ctx context.Context) error {
	if err := os.MkdirAll(o.Out, 0o777); err != nil {
		return err
	}
	results := map[string][]result{}
	for _, t := range tasks {
		for _, r := range t.rows() {
			if slices.Contains(o.Task, t.name) && o.Rows.MatchString(r.name()) {
				if err := o.complete(ctx, t, r); err != nil {
					return err
				}
			}
			if done, ok := o.stored(t, r); ok {
				results[t.name] = append(results[t.name], done)
			}
		}
	}
	if len(results) == 0 {
		return fmt.Errorf("no row matches %q", o.Rows)
	}
	table := formatTables(results)
	fmt.Print(table)
	if err := writeFile(filepath.Join(o.Out, "table.md"), []byte(table)); err != nil {
		return err
	}
	return wholefile.Write(filepath.Join(o.Out, "plot.png"), func(w io.Writer) error { return drawPlot(w, results) })
}

func (o options) path(t task, name, extension string) string {
	return filepath.Join(o.Out, t.name+"-"+name+extension)
}

// stored returns the result of a row that was run with the flags that it has now.
func (o options) stored(t task, r row) (done result, ok bool) {
	data, err := os.ReadFile(o.path(t, r.name(), ".json"))
	if err != nil {
		return result{}, false
	}
	if err := json.Unmarshal(data, &done); err != nil {
		return result{}, false
	}
	done.row = r
	return done, slices.Equal(done.Flags, strings.Fields(r.flags))
}

// complete trains and scores a row, and the dense one that it starts from,
// unless that has been done.
func (o options) complete(ctx context.Context, t task, r row) error {
	if _, ok := o.stored(t, r); ok {
		return nil
	}
	done := result{Flags: strings.Fields(r.flags)}
	model := o.path(t, r.name(), ".model")
	args := append([]string{"train", t.name, filepath.Join(o.Data, t.train), "-o", model}, done.Flags...)
	if at := slices.IndexFunc(t.rows(), func(other row) bool { return other.name() == r.start }); at >= 0 {
		if err := o.complete(ctx, t, t.rows()[at]); err != nil {
			return err
		}
		args = append(args, "--start", o.path(t, r.start, ".model"))
	}
	_, seconds, err := o.condense(ctx, args...)
	if err != nil {
		return err
	}
	report, _, err := o.condense(ctx, "eval", model, filepath.Join(o.Data, t.test), "--json")
	if err != nil {
		return err
	}
	if err := json.Unmarshal(report, &done.Test); err != nil {
		return fmt.Errorf("the report of condense eval: %w", err)
	}
	done.Seconds = seconds
	data, err := json.MarshalIndent(done, "", "  ")
	if err != nil {
		return err
	}
	return writeFile(o.path(t, r.name(), ".json"), data)
}

// condense returns what the program prints, and its processor time.
func (o options) condense(ctx context.Context, args ...string) (stdout []byte, seconds float64, err error) {
	fmt.Fprintln(os.Stderr, o.Condense, strings.Join(args, " "))
	command := exec.CommandContext(ctx, o.Condense, args...)
	command.Stderr = os.Stderr
	stdout, err = command.Output()
	if err != nil {
		return nil, 0, fmt.Errorf("condense %s: %w", args[0], err)
	}
	return stdout, (command.ProcessState.UserTime() + command.ProcessState.SystemTime()).Seconds(), nil
}

func writeFile(path string, data []byte) error {
	return wholefile.Write(path, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}
