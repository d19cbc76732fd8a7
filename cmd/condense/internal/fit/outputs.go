package fit

import (
	"context"
	"io"

	"github.com/condense-go/condense/cmd/condense/internal/console"
	"github.com/condense-go/condense/cmd/condense/internal/plots"
	"github.com/condense-go/condense/cmd/condense/internal/reading"
	"github.com/condense-go/condense/internal/wholefile"
)

// outputs are those of --out and --plot, each nil unless it is given.
type outputs struct{ classed, picture *wholefile.Output }

func (cmd *Command) addOutputs(c *console.Console) (out outputs, err error) {
	out.classed, err = c.AddOptionalOutput(cmd.Out)
	if err != nil {
		return out, err
	}
	out.picture, err = c.AddOptionalOutput(cmd.Plot)
	return out, err
}

// writeOutputs writes both --plot and --out, or neither.
func (cmd *Command) writeOutputs(ctx context.Context, c *console.Console, out outputs, r *Report,
	meter *console.Meter,
) error {
	if out.picture != nil {
		if plots.LacksGlyphs(cmd.Plot, r.plotName()) {
			c.Notef("%s: the plot's font lacks some characters of %q; a .svg plot shows them", cmd.Plot, r.plotName())
		}
		if err := c.Write(out.picture, func(w io.Writer) error { return r.draw(w, cmd.Plot) }); err != nil {
			return err
		}
	}
	if out.classed != nil {
		if err := reading.WriteBack(ctx, c, meter, out.classed, cmd.Out, cmd.Seed, r.FitResult); err != nil {
			return err
		}
	}
	return c.Commit(ctx)
}
