package files

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/condense-go/condense/quant"
)

const (
	defaultLevels = 16
	// defaultSearchLevels bounds the search for the least k that meets a target.
	defaultSearchLevels = 256
)

// FitSettings steer [Fit]. The zero value finds the 16 levels with the least squared error.
type FitSettings struct {
	// K is the number of levels, by default 16. With a target, it is the most, by default 256.
	K int `json:"k,omitempty"`
	// MinK, if it is set, makes a range up to K, whose curve is reported. Without a target, BIC chooses from it.
	MinK int `json:"min_k,omitempty"`
	// A target takes the least k whose cost is at most MaxError, or that explains that share of the variance.
	MaxError *float64 `json:"max_error,omitempty"`
	Explain  *float64 `json:"explain,omitempty"`
	// Saved, if it is set, is applied to the values, and nothing is fitted.
	Saved *quant.Classes `json:"saved,omitempty"`

	// Quantizer has the objective, the constraints and the threads. Its MemoryLimit here covers the
	// data too. Garbage is collected between steps, but within one only [runtime/debug.SetMemoryLimit] holds it.
	Quantizer quant.Settings `json:"quantizer,omitzero"`

	// Tensors names those to pool from each file. A file with one array needs no name.
	Tensors []string `json:"tensors,omitempty"`
	// Weights has a file of weights for each file of values. WeightsTensors names a tensor for each of
	// Tensors, in that file or else beside the values. Without a name, a file's only array serves, or
	// the namesake of the values.
	Weights        []*File  `json:"-"`
	WeightsTensors []string `json:"weights_tensors,omitempty"`
	// Table says how to read a table. Any of its fields makes text a table.
	Table TableSettings `json:"table,omitzero"`
	// A row of a table is read if it matches one of Where for each column there, and none of Exclude.
	Where   []Match `json:"where,omitempty"`
	Exclude []Match `json:"exclude,omitempty"`
	// Channels names several columns of weights, in place of the table's one. See [quant.FitChannels].
	Channels []string `json:"channels,omitempty"`
	// Missing has the words and numbers that stand for no data, and are skipped. An array's values are
	// compared in its own type.
	Missing []string `json:"missing,omitempty"`

	// KeepValues loads the values, and returns them in the result.
	KeepValues bool `json:"keep_values,omitempty"`
	// WriteBack does too, for [FitResult.WriteClassed]. It takes at most one table, and one column under
	// a name is then a table, not plain numbers.
	WriteBack bool `json:"write_back,omitempty"`

	Progress func(Progress) `json:"-"`
	// Warn is told of lines that were not read as values, and of what was assumed.
	Warn func(error) `json:"-"`
}

// ErrSeveralTables is the cause of a [*SettingError] about WriteBack.
var ErrSeveralTables = errors.New("writes one table")

func (s *FitSettings) hasTarget() bool { return s.MaxError != nil || s.Explain != nil }

// levels is the greatest k that may be chosen.
func (s *FitSettings) levels() int {
	if s.hasTarget() {
		return cmp.Or(s.K, defaultSearchLevels)
	}
	return cmp.Or(s.K, defaultLevels)
}

// needsValues reports whether the settings ask for more than a stream can give.
func (s *FitSettings) needsValues() bool {
	choosesK := s.MinK != 0 || s.hasTarget()
	return choosesK || s.Quantizer.Objective != quant.Mean || s.Saved != nil || s.KeepValues || s.WriteBack
}

func (s *FitSettings) savedColumn() string {
	if s.Saved == nil {
		return ""
	}
	return s.Saved.Column
}

func (s *FitSettings) validate(files int) error {
	switch {
	case files == 0:
		return errors.New("there are no files to fit")
	case len(s.Weights) > 0 && len(s.Weights) != files:
		return badSetting("Weights", "needs one for each file: found %d for %d", len(s.Weights), files)
	case len(s.WeightsTensors) > 0 && len(s.WeightsTensors) != max(len(s.Tensors), 1):
		return badSetting("WeightsTensors", "needs one for each tensor: found %d for %d",
			len(s.WeightsTensors), len(s.Tensors))
	case s.MaxError != nil && s.Explain != nil:
		return badSetting("MaxError", "is one of two targets, of which only one can be set")
	case len(s.Channels) > 0 && (s.MinK != 0 || s.hasTarget() || s.Saved != nil || s.Table.WeightsColumn != ""):
		return badSetting("Channels", "take one k, no codebook, and no other column of weights")
	}
	return cmp.Or(s.Quantizer.Validate(), s.Table.validate())
}

// FitResult is a codebook and how it came about.
type FitResult struct {
	// Classes has the codebook and, for a table, its round breaks and the names of its columns.
	// The rows that were skipped count in the codebook's Skipped.
	Classes quant.Classes
	// Source names the input. Count is the number of its values or rows, the skipped ones too.
	Source string
	Count  int64
	// Stored names the types in the files, and Type the float type that holds them all.
	Stored, Type      string
	Weighted, IsTable bool
	// Totals is how many of the skipped rows were sums of the others.
	Totals int64
	// Group is the text that the rows have in the column that grouped them, if one did.
	Group *Match
	// Channels is nil unless there were several columns of weights.
	Channels *Channels

	// Levels is the k that was asked for, or the greatest that could be chosen.
	Levels int
	// Curve scores each k of a range. RaisedToMinK means that fewer levels would have met the target.
	Curve        []quant.Score
	RaisedToMinK bool
	// Explained is the share of the variance that the levels explain. It is nil after a plain fit of arrays.
	Explained *float64
	// Outside counts the values beyond those that a saved codebook was fitted to. It is nil without one.
	Outside *int64

	// Passes counts those over the data. Loading is the part of Elapsed that loaded it, and 0 if it was streamed.
	Passes           int
	Elapsed, Loading time.Duration

	// Values and Weights are set with KeepValues or WriteBack.
	Values, Weights []float64
	table           *classedTable // that the values came from, with WriteBack
}

// Fit finds the optimal levels for the values in some files, pooled: their arrays, plain numbers or a
// column of their tables. Up to 128 MiB of values are loaded, or a third of the memory limit. More are
// read twice or more, with as exact an answer, but only for a plain fit of means at one k.
func Fit(ctx context.Context, files []*File, s FitSettings) (*FitResult, error) {
	results, err := FitEach(ctx, files, s, Each{})
	if err != nil {
		return nil, err
	}
	return results[0], nil
}
