package main

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"strconv"

	"github.com/condense-go/condense/internal/wholefile"
	"github.com/condense-go/condense/quant"
)

// checkOutputs refuses, before any long work, an output that cannot be written
// or would replace an input.
func (cmd *fitCommand) checkOutputs(data *dataset) error {
	if cmd.Out != "" && filepath.Clean(cmd.Out) == filepath.Clean(cmd.Plot) {
		return fmt.Errorf("--out and --plot are both %s", cmd.Out)
	}
	for _, path := range []string{cmd.Out, cmd.Plot} {
		if path == "" || path == "-" {
			continue
		}
		if sameFile(path, cmd.Codebook) {
			return fmt.Errorf("the output %s would overwrite the codebook; choose another name", path)
		}
		for _, file := range data.files {
			if err := refuseOverwrite(file, path); err != nil {
				return err
			}
		}
		if err := wholefile.Check(path); err != nil {
			return err
		}
	}
	return nil
}

// writeOutputs writes both --plot and --out, or neither. Without a sheet, the
// values are those of arrays or plain numbers.
func (cmd *fitCommand) writeOutputs(ctx context.Context, c *console, s *sheet, values fitBuffer[float64], r *fitResult) error {
	var batch wholefile.Batch
	defer batch.Discard()
	if cmd.Plot != "" {
		if err := batch.Write(cmd.Plot, func(w io.Writer) error { return r.draw(w, plotFormat(cmd.Plot), values) }); err != nil {
			return err
		}
	}
	fill := func(w io.Writer) error {
		codes, err := cmd.encode(values.x, r.classing())
		if err != nil {
			return err
		}
		if s == nil {
			return writeCodes(ctx, w, values.x, codes)
		}
		s.bar = c.startProgress("writing", s.file.Size())
		defer s.bar.done()
		return s.Write(w, s.data, "class", func(i int) string { return strconv.Itoa(int(codes[i]) + 1) })
	}
	var err error
	if cmd.Out == "-" {
		err = fill(c.stdout)
	} else if cmd.Out != "" {
		err = batch.Write(cmd.Out, fill)
	}
	if err != nil {
		return err
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	return batch.Commit()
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
