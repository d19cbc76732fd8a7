// Package train is the command under which each kind of model has its trainer.
package train

import (
	"github.com/alecthomas/kong"

	"github.com/condense-go/condense/cmd/condense/internal/kind"
)

// Command is "condense train".
type Command struct{ kong.Plugins }

// New returns the command with a subcommand for each kind.
func New(kinds []kind.Kind) (cmd Command) {
	for _, k := range kinds {
		cmd.Plugins = append(cmd.Plugins, k.Train)
	}
	return cmd
}
