package main

import (
	"context"
	"io"
	"strconv"

	"github.com/condense-go/condense/quant"
)

// addOutputs decides where --out and --plot go.
func (cmd *fitCommand) addOutputs(c *console) (err error) {
	cmd.classed, err = c.addOptionalOutput(cmd.Out)
	if err != nil {
		return err
	}
	cmd.picture, err = c.addOptionalOutput(cmd.Plot)
	return err
}

// writeOutputs writes both --plot and --out, or neither. Without a sheet, the
// values are those of arrays or plain numbers.
func (cmd *fitCommand) writeOutputs(ctx context.Context, c *console, s *sheet, values fitBuffer[float64], r *fitResult) error {
	if cmd.picture != nil {
		format := plotFormat(cmd.Plot)
		c.noteMissingGlyphs(cmd.Plot, r.plotName())
		if err := c.write(cmd.picture, func(w io.Writer) error { return r.draw(w, format, values) }); err != nil {
			return err
		}
	}
	if cmd.classed != nil {
		if err := cmd.writeClassed(ctx, c, s, values.x, r); err != nil {
			return err
		}
	}
	return c.commit(ctx)
}

func (cmd *fitCommand) writeClassed(ctx context.Context, c *console, s *sheet, x []float64, r *fitResult) error {
	codes, err := cmd.encode(x, r.classing())
	if err != nil {
		return err
	}
	if s != nil && s.WrittenSeparator(s.data) == '\t' {
		c.noteExtension(cmd.Out, asTSV)
	} else {
		c.noteExtension(cmd.Out, asCSV)
	}
	return c.write(cmd.classed, func(w io.Writer) error {
		if s == nil {
			return writeCodes(ctx, w, x, codes)
		}
		s.bar = c.startProgress("writing", s.file.Size())
		defer s.bar.done()
		return s.Write(w, s.data, "class", func(i int) string { return strconv.Itoa(int(codes[i]) + 1) })
	})
}

func (cmd *fitCommand) encode(x []float64, book *quant.Codebook) ([]uint16, error) {
	codes := make([]uint16, len(x))
	if book.Objective == quant.Stochastic {
		return codes, quant.EncodeStochastic(codes, x, book, cmd.Seed)
	}
	return codes, quant.Encode(codes, x, book)
}

// writeCodes writes a CSV table in which a skipped value has empty cells.
func writeCodes(ctx context.Context, w io.Writer, x []float64, codes []uint16) error {
	text := []byte("value,code\n")
	for i, v := range x {
		if isFinite(v) {
			text = append(strconv.AppendFloat(text, v, 'g', -1, 64), ',')
			text = append(strconv.AppendInt(text, int64(codes[i]), 10), '\n')
		} else {
			text = append(text, ",\n"...)
		}
		if len(text) < 1<<16 && i < len(x)-1 {
			continue
		}
		if _, err := w.Write(text); err != nil {
			return err
		}
		if text = text[:0]; ctx.Err() != nil {
			return ctx.Err()
		}
	}
	return nil
}
