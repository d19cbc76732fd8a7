package main

import (
	"context"

	"github.com/alecthomas/kong"
)

// Command is "condense predict".
type PredictCommand struct {
	Model string `arg:"" help:"A model from condense train."`
	File  string `arg:"" optional:"" default:"-" help:"Lines with or without labels; by default, standard input."`
	JSON  bool   `help:"Print one JSON object for each example or sentence."`
	Dispatcher
}

// New returns the command with the flags of each kind.
func PredictNew(kinds []KindKind) PredictCommand {
	return PredictCommand{Dispatcher: NewDispatcher(kinds, func(k KindKind) Action { return k.Predict })}
}

// Help is the text under the usage.
func (cmd *PredictCommand) Help() string { return cmd.Describe() }

// Run answers each line or sentence of the input.
func (cmd *PredictCommand) Run(ctx context.Context, c *Console, line *kong.Context) error {
	return cmd.Dispatch(ctx, c, line, cmd.Model, Job{Input: cmd.File, JSON: cmd.JSON})
}
