// Package eval is the command that scores a model of any kind.
package eval

import (
	"context"

	"github.com/alecthomas/kong"

	"github.com/condense-go/condense/cmd/condense/internal/console"
	"github.com/condense-go/condense/cmd/condense/internal/kind"
)

// Command is "condense eval".
type Command struct {
	Model string `arg:"" help:"A model from condense train."`
	File  string `arg:"" optional:"" default:"-" help:"Labelled lines; by default, standard input."`
	JSON  bool   `help:"Print JSON."`
	kind.Dispatcher
}

// New returns the command with the flags of each kind.
func New(kinds []kind.Kind) Command {
	return Command{Dispatcher: kind.NewDispatcher(kinds, func(k kind.Kind) kind.Action { return k.Eval })}
}

// Help is the text under the usage.
func (cmd *Command) Help() string {
	return `COMP is the share of sentences that are wholly right. #nzF counts the weights other than zero
and #DoF their distinct values, biases and transitions apart.

` + cmd.Describe()
}

// Run prints the model's scores and its size.
func (cmd *Command) Run(ctx context.Context, c *console.Console, line *kong.Context) error {
	return cmd.Dispatch(ctx, c, line, cmd.Model, kind.Job{Input: cmd.File, JSON: cmd.JSON})
}
