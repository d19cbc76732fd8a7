package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/log"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/options/jobopts"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/register"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/runners"
	_ "github.com/apache/beam/sdks/v2/go/pkg/beam/x/beamx" // registers the runners

	condense "github.com/condense-go/condense/beam"
	"github.com/condense-go/condense/beam/internal/store"
)

// privateRunner opens no socket. Beam's own default, Prism, listens on every interface.
const privateRunner = "direct"

func run(ctx context.Context, o *options) error {
	runner := cmp.Or(*runners.Runner, privateRunner)
	if err := o.check(runner); err != nil {
		return usageError{err}
	}
	scratch, err := os.MkdirTemp("", "condense-beam")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(scratch) }() // it holds nothing of the user's
	if o.demo {
		o.patterns, err = writeSample(scratch)
		if err != nil {
			return err
		}
	}
	output := o.output
	if output == "-" {
		output = filepath.Join(scratch, "codebook.json")
	}
	pipeline, err := o.build(output)
	if err != nil {
		return usageError{err}
	}
	if runner == privateRunner {
		log.SetLogger(consoleLog{})
	}
	// Beam would compile a worker from the sources, which an installed program does not have.
	if *jobopts.WorkerBinary == "" && runtime.GOOS == "linux" && runtime.GOARCH == "amd64" {
		*jobopts.WorkerBinary, err = os.Executable()
		if err != nil {
			return err
		}
	}
	if _, err := beam.Run(ctx, runner, pipeline); err != nil {
		return cause(err, runner)
	}
	if o.output != "-" {
		return nil
	}
	codebook, err := os.ReadFile(output)
	if err == nil {
		_, err = os.Stdout.Write(codebook)
	}
	return err
}

// check refuses what no runner needs to be started for.
func (o *options) check(runner string) error {
	isPrism := strings.HasPrefix(strings.ToLower(runner), "prism") && *jobopts.Endpoint == ""
	isHere := runner == privateRunner || isPrism || jobopts.IsLoopback()
	switch {
	case o.demo == (len(o.patterns) > 0):
		return errors.New("give a pattern of files, or else --demo")
	case slices.Contains(o.patterns, "-"):
		return errors.New("each pass reads the files again, so they cannot be stdin")
	case o.settings.K == 0 || o.settings.Passes == 0:
		return errors.New("-k and --passes must be at least 1")
	case !isHere && (o.demo || o.output == "-"):
		return errors.New("workers on other machines need files that they can reach, and an -o that they can write")
	}
	return o.checkOutput()
}

// checkOutput keeps a local output off the inputs.
func (o *options) checkOutput() error {
	if slices.Contains(o.patterns, o.output) {
		return fmt.Errorf("%s is an input, and cannot be the output", o.output)
	}
	output, err := os.Stat(o.output)
	if err != nil || o.output == "-" {
		return nil
	}
	if !output.Mode().IsRegular() {
		return fmt.Errorf("the output, %s, must be a regular file", o.output)
	}
	for _, pattern := range o.patterns {
		paths, _ := filepath.Glob(pattern) // the pipeline names a bad pattern
		for _, path := range paths {
			input, err := os.Stat(path)
			if err == nil && os.SameFile(input, output) {
				return fmt.Errorf("%s is an input, and cannot be the output", o.output)
			}
		}
	}
	return nil
}

func (o *options) build(output string) (*beam.Pipeline, error) {
	if o.split.Table.Separator == "tab" {
		o.split.Table.Separator = "\t"
	}
	pipeline, s := beam.NewPipelineWithRoot()
	result, err := condense.FitFiles(s, o.patterns, o.split, o.settings)
	if err != nil {
		return nil, err
	}
	beam.ParDo0(s, &writeFn{Path: output}, result)
	return pipeline, nil
}

type writeFn struct{ Path string }

func (f *writeFn) ProcessElement(ctx context.Context, result condense.Result) error {
	if !result.Exact {
		log.Warnf(ctx, "not exact after pass %d: the SSE is at most %g above the least; raise --passes or --memory",
			result.Passes, result.Bound)
	}
	text, err := json.MarshalIndent(result, "", "  ")
	if err != nil {
		return err
	}
	return store.Write(ctx, f.Path, append(text, '\n'))
}

func init() { register.DoFn2x1[context.Context, condense.Result, error](&writeFn{}) }
