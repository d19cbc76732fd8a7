package worker

import (
	"context"
	"fmt"

	"github.com/condense-go/condense/quant"
)

// arrayRequest is about one array, which is the first part. Any weights come next, and then any codebook.
type arrayRequest struct {
	// Type, WeightsType and CodesType are as .safetensors spells them. Without weights, theirs is empty.
	Type        string `json:"type"`
	WeightsType string `json:"weights_type"`
	CodesType   string `json:"codes_type"`

	Settings quant.Settings `json:"settings"`
	// K, MinK, MaxError and Explain are as in files.FitSettings, but without defaults.
	K        int      `json:"k"`
	MinK     *int     `json:"min_k"`
	MaxError *float64 `json:"max_error"`
	Explain  *float64 `json:"explain"`

	Columns int `json:"columns"`
	Group   int `json:"group"`
	// Seed asks for stochastic rounding.
	Seed *uint64 `json:"seed"`
}

func (c *call) onArray(ctx context.Context) (any, error) {
	switch c.Type {
	case "F64":
		return onArrayOf[float64](ctx, c)
	case "F32":
		return onArrayOf[float32](ctx, c)
	case "F16":
		return onArrayOf[quant.Float16](ctx, c)
	case "BF16":
		return onArrayOf[quant.BFloat16](ctx, c)
	}
	return nil, fmt.Errorf("%q is no type of float", c.Type)
}

// value is a type that can be both fitted and viewed.
type value interface {
	quant.Value
	number
}

func onArrayOf[T value](ctx context.Context, c *call) (any, error) {
	switch {
	case c.Call != "encode" && c.Call != "decode":
		return nil, measure[T](ctx, c)
	case c.CodesType == "U8":
		return nil, convert[T, uint8](c)
	}
	return nil, convert[T, uint16](c)
}

func (c *call) options(ctx context.Context) []quant.Option {
	opts := append(c.Settings.Options(), quant.WithContext(ctx))
	switch c.WeightsType {
	case "F64":
		opts = append(opts, quant.WithWeights(view[float64](c.part())))
	case "F32":
		opts = append(opts, quant.WithWeights(view[float32](c.part())))
	}
	return opts
}

// measure serves the calls that take values and weights.
func measure[T value](ctx context.Context, c *call) error {
	x := view[T](c.part())
	opts := c.options(ctx)
	switch c.Call {
	case "fit":
		return c.putCodebook(fit(c, x, opts))
	case "fit_rows":
		return c.putCodebooks(quant.FitRows(x, c.Columns, c.Group, c.K, opts...))
	case "fit_columns":
		return c.putCodebooks(quant.FitColumns(x, c.Columns, c.Group, c.K, opts...))
	case "curve":
		return c.putCurve(quant.Curve(x, c.leastK(), c.K, opts...))
	}
	classes, err := readRecord(c.part())
	if err != nil {
		return err
	}
	if c.Call == "explained" {
		share, err := quant.Explained(x, classes.Classing(), opts...)
		if err != nil {
			return err
		}
		return c.putFloats(share)
	}
	described, err := quant.Describe(x, classes.Classing(), opts...)
	if err != nil {
		return err
	}
	described.Thresholds = classes.Codebook.Thresholds
	return c.putRecord(described, classes.Breaks)
}

func (r *arrayRequest) leastK() int {
	if r.MinK == nil {
		return r.K
	}
	return *r.MinK
}

// fit chooses k as "condense fit" does: a target outranks BIC, and the least k of a range outranks a target.
func fit[T value](c *call, x []T, opts []quant.Option) (book *quant.Codebook, err error) {
	switch {
	case c.MaxError != nil:
		book, err = quant.FitWithin(x, *c.MaxError, c.K, opts...)
	case c.Explain != nil:
		book, err = quant.FitExplaining(x, *c.Explain, c.K, opts...)
	case c.MinK != nil:
		return quant.FitByBIC(x, *c.MinK, c.K, opts...)
	default:
		return quant.Fit(x, c.K, opts...)
	}
	if err == nil && c.MinK != nil && len(book.Levels) < *c.MinK {
		return quant.Fit(x, *c.MinK, opts...)
	}
	return book, err
}

// putCurve replies with four floats for each k.
func (c *call) putCurve(scores []quant.Score, err error) error {
	if err != nil {
		return err
	}
	var rows []float64
	for _, s := range scores {
		rows = append(rows, float64(s.K), s.Cost, s.Explained, s.BIC)
	}
	return c.putFloats(rows...)
}

func (c *call) putFloats(values ...float64) error {
	place, err := addArray[float64](c.memory, len(values))
	copy(place, values)
	return err
}

// convert encodes or decodes, straight into the reply.
func convert[T value, C quant.Code](c *call) error {
	array := c.part()
	classes, err := readRecord(c.part())
	if err != nil {
		return err
	}
	if c.Call == "decode" {
		codes := view[C](array)
		x, err := addArray[T](c.memory, len(codes))
		if err != nil {
			return err
		}
		return quant.Decode(x, codes, &classes.Codebook)
	}
	x := view[T](array)
	codes, err := addArray[C](c.memory, len(x))
	switch {
	case err != nil:
		return err
	case c.Seed != nil:
		return quant.EncodeStochastic(codes, x, &classes.Codebook, *c.Seed)
	}
	return quant.Encode(codes, x, classes.Classing())
}
