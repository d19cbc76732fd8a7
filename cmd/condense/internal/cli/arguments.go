package cli

import (
	"reflect"
	"slices"

	"github.com/alecthomas/kong"

	"github.com/condense-go/condense/cmd/condense/internal/console"
)

// anyBytes reads a string as it is. Kong's own mapper goes through JSON, which spoils a
// file name that is not UTF-8.
func anyBytes(ctx *kong.DecodeContext, target reflect.Value) error {
	token, err := ctx.Scan.PopValue("string")
	if err == nil {
		target.SetString(token.String())
	}
	return err
}

// noteRepeats says so when a flag that names data, and has the tag single, is given again.
// Like any other, it keeps its last value.
func noteRepeats(c *console.Console, line *kong.Context) {
	var seen, noted []*kong.Flag
	for _, step := range line.Path {
		flag := step.Flag
		if flag == nil || !flag.Tag.Has("single") {
			continue
		}
		if slices.Contains(seen, flag) && !slices.Contains(noted, flag) {
			c.Notef("--%s is given more than once; only the last counts", flag.Name)
			noted = append(noted, flag)
		}
		seen = append(seen, flag)
	}
}
