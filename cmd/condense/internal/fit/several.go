package fit

import (
	"encoding/json"

	"github.com/condense-go/condense/cmd/condense/internal/console"
	"github.com/condense-go/condense/files"
)

// isSeveral reports whether the flags ask for a list of fits, however many it turns out to have.
func (cmd *Command) isSeveral() bool { return cmd.Columns() > 1 || cmd.By != "" }

func (cmd *Command) reportOf(result *files.FitResult) *Report {
	return &Report{
		FitResult: result, chosen: cmd.describeChoice(result), codebook: cmd.Codebook, hasNoData: len(cmd.Missing) > 0,
	}
}

// printSeveral prints one report after another, or a JSON array of them.
func (cmd *Command) printSeveral(c *console.Console, results []*files.FitResult) error {
	var objects []json.RawMessage
	for i, result := range results {
		if cmd.JSON {
			object, err := cmd.reportOf(result).toJSON(&cmd.Flags, cmd.Stats)
			if err != nil {
				return err
			}
			objects = append(objects, object)
			continue
		}
		if i > 0 {
			c.Printf("\n\n")
		}
		if err := cmd.reportOf(result).Print(c, &cmd.Flags, cmd.Stats); err != nil {
			return err
		}
	}
	if cmd.JSON {
		return c.PrintJSON(objects)
	}
	return nil
}
