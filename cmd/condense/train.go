package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/condense-go/condense/models/corpus"
	"github.com/condense-go/condense/solver"
)

type trainCommand struct {
	Classifier classifierCommand `cmd:"" help:"Train a linear classifier on labelled text or LIBSVM data."`
	Tagger     taggerCommand     `cmd:"" help:"Train a CRF tagger on CoNLL columns or CoNLL-U."`
	Parser     parserCommand     `cmd:"" help:"Train a dependency parser on CoNLL-U."`
}

// condenseFlags say how any kind of model is regularised and condensed.
type condenseFlags struct {
	Zeta   *int      `placeholder:"N" help:"Learn N positive levels, so that weights take 2N+1 values (default: 4)."`
	Levels []float64 `placeholder:"V" help:"Use these positive levels, and learn none."`
	Dense  bool      `help:"Do not condense the weights."`
	Method string    `enum:"staged,paper,qt" default:"staged" help:"staged; paper, for the loop as published; or qt, to quantize once after training."`
	L1     float64   `name:"l1" placeholder:"X" help:"Add X·‖w‖₁ to the summed loss."`
	L2     *float64  `name:"l2" placeholder:"X" help:"Add X/2·‖w‖² to the summed loss."`

	Rho             float64 `group:"Solver" placeholder:"X" help:"ρ (default: 1 for paper; for staged, 0.03 of a weight's curvature at first, or a tagger's 0.01)."`
	Eta             float64 `group:"Solver" placeholder:"X" help:"η, the step of the dual update (default: 1)."`
	PrimalTolerance float64 `group:"Solver" placeholder:"X" help:"Stop only once ‖w − u‖²/N is below X."`
	DualTolerance   float64 `group:"Solver" placeholder:"X" help:"Stop only once ‖u − u before‖²/N is below X."`
	Iterations      int     `group:"Solver" placeholder:"N" help:"The most iterations (default: 12 for staged, or a tagger's 20; 100 for paper)."`
}

func (f *condenseFlags) solverSettings() (solver.Settings, error) {
	methods := map[string]solver.Method{"staged": solver.Staged, "paper": solver.Paper, "qt": solver.QT}
	s := solver.Settings{
		Method: methods[f.Method], Zeta: valueOf(f.Zeta), Levels: f.Levels, Rho: f.Rho, Eta: f.Eta,
		PrimalTolerance: f.PrimalTolerance, DualTolerance: f.DualTolerance, MaxIterations: f.Iterations,
	}
	tunesLoop := cmp.Or(f.Rho, f.Eta, f.PrimalTolerance, f.DualTolerance, float64(f.Iterations)) != 0
	switch {
	case f.Dense && (f.Zeta != nil || f.Levels != nil || s.Method != solver.Staged || tunesLoop):
		return s, errors.New("--dense does not condense, so it takes no --zeta, --levels, --method or solver flag")
	case s.Method == solver.QT && tunesLoop:
		return s, errors.New("--method qt has no loop, so it takes no solver flag")
	case f.Zeta != nil && *f.Zeta < 1:
		return s, errors.New("--zeta must be at least 1")
	case f.L2 != nil && *f.L2 == 0 && f.L1 == 0:
		return s, errors.New("--l2 0 needs --l1: without either, weights can grow for ever")
	}
	return s, s.Validate()
}

// trainShowingProgress calls train with a spinner, which it feeds from s.Progress.
func trainShowingProgress[M any](c *console, s *solver.Settings, train func() (M, error)) (model M, err error) {
	bar := c.startProgress("training the dense model", 0)
	defer bar.done()
	s.Progress = func(i solver.Iteration) {
		bar.describe(fmt.Sprintf("condensing %d/%d, residuals %.1e %.1e", i.Number, i.Limit, i.Primal, i.Dual))
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		model, err = train()
	}()
	for tick := time.Tick(100 * time.Millisecond); ; {
		select {
		case <-done:
			return model, err
		case <-tick:
			bar.add(1)
		}
	}
}

// valueOf returns the value of a flag, or zero if it was not given.
func valueOf[T any](flag *T) (value T) {
	if flag != nil {
		value = *flag
	}
	return value
}

func (c *console) readDataset(ctx context.Context, path string) (data *corpus.Dataset, err error) {
	err = c.readStream(ctx, path, func(r io.Reader) error {
		data, err = corpus.ReadDataset(r)
		return err
	})
	return data, err
}

// addModelOutput decides where -o goes, given the paths of the inputs. It returns nil for no -o.
func (c *console) addModelOutput(path string, inputs ...string) (*output, error) {
	switch stdin := slices.Index(inputs, "-"); {
	case path == "-":
		return nil, usageError{errors.New("-o needs a file: the report goes to standard output, unless -o is /dev/stdout")}
	case stdin >= 0 && slices.Contains(inputs[stdin+1:], "-"):
		return nil, errStdinTwice
	}
	if err := c.addInputs(inputs...); err != nil {
		return nil, err
	}
	o, err := c.addOptionalOutput(path)
	if _, ok := errors.AsType[overwriteError](err); ok {
		return nil, usageError{err}
	}
	if err == nil {
		c.noteExtension(path, asModel)
	}
	return o, err
}

var errStdinTwice = usageError{errors.New("only one file can be standard input")}
