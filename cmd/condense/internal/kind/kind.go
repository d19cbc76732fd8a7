// Package kind says what a kind of model brings to the command, and has the steps that all kinds share.
package kind

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/condense-go/condense/cmd/condense/internal/console"
	"github.com/condense-go/condense/internal/format"
	"github.com/condense-go/condense/models"
)

// Kind is a kind of model. Its flags are its own: get a new Kind for each command line.
type Kind struct {
	// Name is the Kind of its model files.
	Name string
	// Train points to a struct whose one field is the kind's subcommand of "condense train".
	Train any
	// Predict and Eval are its part of those commands. Groups are the titles in --help of the flags it takes.
	Predict, Eval Action
	Groups        []string
	// Serve loads a model for the Python package.
	Serve func(model *File) (Predictor, error)
	// Inspect prints what a model file holds.
	Inspect func(c *console.Console, info *models.Info)
	// Export is zero unless other tools have a format for such a model.
	Export Export
}

// Export is how "condense export" writes a model of one kind.
type Export struct {
	Format *format.Format
	Write  func(ctx context.Context, w io.Writer, model *File) error
}

// Action is what predict or eval does with a model of one kind.
type Action struct {
	// Flags points to a struct of the flags that only this kind takes, each in one of its Groups. It may be nil.
	Flags any
	Run   func(ctx context.Context, c *console.Console, job Job) error
	// Help and Examples go into the command's --help.
	Help     string
	Examples []string
}

// Job is a model, and the input to use it on.
type Job struct {
	Model *File
	Input string // a path, or "-"
	JSON  bool
	// Tokens is zero for eval.
	Tokens TokenFlags
}

// Find returns the kind of a model file.
func Find(kinds []Kind, model *File) (Kind, error) {
	at := slices.IndexFunc(kinds, func(k Kind) bool { return k.Name == model.Kind })
	if at < 0 {
		return Kind{}, model.Wrap(
			fmt.Errorf("the model is a %q, which this release does not know: update condense", model.Kind))
	}
	return kinds[at], nil
}

// Dispatcher is the part of predict or eval that every kind plugs into.
type Dispatcher struct {
	kong.Plugins
	kinds  []Kind
	action func(Kind) Action
}

// NewDispatcher mounts the flags of one action of each kind.
func NewDispatcher(kinds []Kind, action func(Kind) Action) Dispatcher {
	d := Dispatcher{kinds: kinds, action: action}
	for _, k := range kinds {
		if own := action(k).Flags; own != nil {
			d.Plugins = append(d.Plugins, own)
		}
	}
	return d
}

// Describe returns every kind's help, and then their examples.
func (d *Dispatcher) Describe() string {
	var help, examples []string
	for _, k := range d.kinds {
		help = append(help, d.action(k).Help)
		examples = append(examples, d.action(k).Examples...)
	}
	return strings.Join(help, "\n\n") + "\n\nExamples:\n\n\t" + strings.Join(examples, "\n\t")
}

// Dispatch loads a model, and runs the action of its kind on the job's input.
func (d *Dispatcher) Dispatch(ctx context.Context, c *console.Console, line *kong.Context, path string, job Job) error {
	if console.StdinTwice(path, job.Input) {
		return ErrStdinTwice
	}
	model, err := Load(ctx, c, path)
	if err != nil {
		return err
	}
	k, err := Find(d.kinds, model)
	if err != nil {
		return err
	}
	for _, flag := range line.Flags() {
		if flag.Group != nil && !slices.Contains(k.Groups, flag.Group.Title) && !flag.Target.IsZero() {
			return console.Usagef("the model is a %s, so it takes none of the flags that --help lists for %s",
				k.Name, strings.ToLower(flag.Group.Title))
		}
	}
	job.Model = model
	return d.action(k).Run(ctx, c, job)
}

// ErrStdinTwice is the mistake of giving - for two inputs.
var ErrStdinTwice = console.Usagef("only one file can be standard input")
