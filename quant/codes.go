package quant

import (
	"errors"
	"fmt"
	"math"

	"github.com/condense-go/condense/kernels"
	"github.com/condense-go/condense/quant/internal/column"
)

// Code is a type that holds the index of a level: uint8 serves up to 256 levels.
type Code interface{ uint8 | uint16 }

const (
	// smallBook is the most levels whose table, in another type, goes on the stack.
	smallBook = 256
	// codingBatch values are converted at a time, in a buffer on the stack.
	codingBatch = 1024
)

// Encode sets dst[i] to the code of the level nearest to x[i], which need not be
// data that book was fitted to. NaN gets code 0, like −Inf.
func Encode[C Code, T Value](dst []C, x []T, book *Codebook) error {
	if err := checkEncoding(dst, len(x), book); err != nil {
		return err
	}
	c := columnOf(x)
	switch {
	case c.Kind == column.Float64:
		kernels.Assign(dst, c.F64, book.Thresholds)
	case c.Kind == column.Float32 && len(book.Levels) <= smallBook:
		var narrow [smallBook]float32
		for i, t := range book.Thresholds {
			narrow[i] = roundDown(t)
		}
		kernels.Assign(dst, c.F32, narrow[:len(book.Thresholds)])
	default:
		var buf [codingBatch]float64
		for lo := 0; lo < len(x); lo += codingBatch {
			values := c.Values(buf[:min(codingBatch, len(x)-lo)], lo)
			kernels.Assign(dst[lo:][:len(values)], values, book.Thresholds)
		}
	}
	return nil
}

// roundDown returns the greatest float32 that is at most t, so that a float32
// compares with it as with t.
func roundDown(t float64) float32 {
	if t < -math.MaxFloat32 {
		return float32(math.Inf(-1))
	}
	narrow := float32(min(t, math.MaxFloat32))
	if float64(narrow) > t {
		return math.Nextafter32(narrow, float32(math.Inf(-1)))
	}
	return narrow
}

// Decode sets dst[i] to the level of codes[i], rounded to the nearest T. A code
// that has no level is an error, and leaves dst filled up to there.
func Decode[T Value, C Code](dst []T, codes []C, book *Codebook) error {
	if err := checkBuffers(len(dst), len(codes), book); err != nil {
		return err
	}
	c := columnOf(dst)
	switch {
	case c.Kind == column.Float64:
		return lookUp(c.F64, codes, book.Levels)
	case c.Kind == column.Float32:
		return lookUp(c.F32, codes, book.Levels)
	case len(book.Levels) <= smallBook:
		var table [smallBook]uint16
		return lookUp(c.Bits, codes, narrowed(table[:0], book.Levels, c.Kind))
	default:
		return lookUp(c.Bits, codes, narrowed(nil, book.Levels, c.Kind))
	}
}

// narrowed appends the levels to table as 16-bit floats.
func narrowed(table []uint16, levels []float64, kind column.Kind) []uint16 {
	for _, level := range levels {
		table = append(table, kind.Narrow(level))
	}
	return table
}

func lookUp[T, L float32 | float64 | uint16, C Code](dst []T, codes []C, levels []L) error {
	dst = dst[:len(codes)]
	for i, code := range codes {
		if int(code) >= len(levels) {
			return fmt.Errorf("index %d: code %d is past the codebook's %d levels", i, code, len(levels))
		}
		dst[i] = T(levels[code])
	}
	return nil
}

func checkEncoding[C Code](dst []C, values int, book *Codebook) error {
	if err := checkBuffers(len(dst), values, book); err != nil {
		return err
	}
	if len(book.Thresholds) > int(^C(0)) {
		return fmt.Errorf("%w: codes for %d levels need uint16", ErrLevels, len(book.Levels))
	}
	return nil
}

func checkBuffers(dst, src int, book *Codebook) error {
	if dst != src {
		return fmt.Errorf("dst has length %d, and needs %d", dst, src)
	}
	return book.checkCoding()
}

// checkCoding returns an error unless each threshold lies between its two levels.
func (b *Codebook) checkCoding() error {
	switch {
	case b == nil || len(b.Levels) == 0:
		return errors.New("codebook has no levels")
	case len(b.Levels) > MaxLevels || len(b.Thresholds) != len(b.Levels)-1:
		return fmt.Errorf("codebook has %d levels and %d thresholds: it needs up to %d, and one threshold fewer",
			len(b.Levels), len(b.Thresholds), MaxLevels)
	}
	for i, t := range b.Thresholds {
		between := b.Levels[i] <= t && t < b.Levels[i+1] // false for NaN
		if !between {
			return fmt.Errorf("codebook's threshold %d does not lie between its levels", i)
		}
	}
	return nil
}
