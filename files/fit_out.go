package files

import (
	"context"
	"errors"
	"io"
	"strconv"

	"github.com/condense-go/condense/quant"
)

// WriteSettings steer [FitResult.WriteClassed].
type WriteSettings struct {
	// Seed is that of stochastic rounding.
	Seed     uint64         `json:"seed,omitempty"`
	Progress func(Progress) `json:"-"`
}

// WriteClassed writes what a fit with WriteBack has read, whose file must still be open. A table is
// copied with a last column of classes, counted from 1. Other values go into a CSV table with their
// codes, in which a skipped one has empty cells. Stochastic levels round each value at random.
func (r *FitResult) WriteClassed(ctx context.Context, w io.Writer, s WriteSettings) error {
	if r == nil || r.Values == nil || r.IsTable && r.sheet == nil {
		return errors.New("only a fit with WriteBack can be written")
	}
	codes, err := r.encode(s.Seed)
	if err != nil {
		return err
	}
	if r.sheet == nil {
		return writeCodes(ctx, w, r.Values, codes)
	}
	r.sheet.ctx, r.sheet.stage = ctx, startStage(s.Progress, "writing", r.sheet.file.Size())
	return r.sheet.Write(w, r.sheet.data, "class", func(i int) string { return strconv.Itoa(int(codes[i]) + 1) })
}

// Separator returns what parts the cells that WriteClassed writes.
func (r *FitResult) Separator() rune {
	if r == nil || r.sheet == nil {
		return ','
	}
	return r.sheet.WrittenSeparator(r.sheet.data)
}

func (r *FitResult) encode(seed uint64) ([]uint16, error) {
	codes, book := make([]uint16, len(r.Values)), r.Classes.Classing()
	if book.Objective == quant.Stochastic {
		return codes, quant.EncodeStochastic(codes, r.Values, book, seed)
	}
	return codes, quant.Encode(codes, r.Values, book)
}

func writeCodes(ctx context.Context, w io.Writer, x []float64, codes []uint16) error {
	const flushAt = 1 << 16
	text := []byte("value,code\n")
	for i, v := range x {
		if isFinite(v) {
			text = append(strconv.AppendFloat(text, v, 'g', -1, 64), ',')
			text = append(strconv.AppendInt(text, int64(codes[i]), 10), '\n')
		} else {
			text = append(text, ",\n"...)
		}
		if len(text) < flushAt && i < len(x)-1 {
			continue
		}
		if _, err := w.Write(text); err != nil {
			return err
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		text = text[:0]
	}
	return nil
}
