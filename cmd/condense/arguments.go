package main

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/alecthomas/kong"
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

// columnName is a flag that names one column. A second name would be dropped unseen, so it is refused.
type columnName string

func (n *columnName) Decode(ctx *kong.DecodeContext) error {
	token, err := ctx.Scan.PopValue("string")
	if err != nil {
		return err
	}
	name := columnName(token.String())
	if *n != "" && *n != name {
		return fmt.Errorf("takes one column, but is given %q and %q; run the command once for each", *n, name)
	}
	*n = name
	return nil
}

// noteRepeats says so when a flag that names data, and has the tag single, is given again.
// Like any other, it keeps its last value.
func (c *console) noteRepeats(line *kong.Context) {
	var seen, noted []*kong.Flag
	for _, step := range line.Path {
		flag := step.Flag
		if flag == nil || !flag.Tag.Has("single") {
			continue
		}
		if slices.Contains(seen, flag) && !slices.Contains(noted, flag) {
			c.notef("--%s is given more than once; only the last counts", flag.Name)
			noted = append(noted, flag)
		}
		seen = append(seen, flag)
	}
}
