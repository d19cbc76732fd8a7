package main

import (
	"context"

	"github.com/alecthomas/kong"
)

// Command is "condense eval".
type EvalCommand struct {
	Model string `arg:"" help:"A model from condense train."`
	File  string `arg:"" optional:"" default:"-" help:"Labelled lines; by default, standard input."`
	JSON  bool   `help:"Print JSON."`
	Dispatcher
}

// New returns the command with the flags of each kind.
func EvalNew(kinds []KindKind) EvalCommand {
	return EvalCommand{Dispatcher: NewDispatcher(kinds, func(k KindKind) Action { return k.Eval })}
}

// Help is the text under the usage.
func (cmd *EvalCommand) Help() string {
	return `COMP is the share of sentences that are wholly right. #nzF counts the weights other than zero
and #DoF their distinct values, biases and transitions apart.

` + cmd.Describe()
}

// Run prints the model's scores and its size.
func (cmd *EvalCommand) Run(ctx context.Context, c *Console, line *kong.Context) error {
	return cmd.Dispatch(ctx, c, line, cmd.Model, Job{Input: cmd.File, JSON: cmd.JSON})
}
