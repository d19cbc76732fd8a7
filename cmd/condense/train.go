package main

import (
	"github.com/alecthomas/kong"
)

// Command is "condense train".
type TrainCommand struct{ kong.Plugins }

// New returns the command with a subcommand for each kind.
func TrainNew(kinds []KindKind) (cmd TrainCommand) {
	for _, k := range kinds {
		cmd.Plugins = append(cmd.Plugins, k.Train)
	}
	return cmd
}
