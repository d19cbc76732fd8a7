package files

import (
	"context"
	"errors"
	"io"
	"math"

	"github.com/condense-go/condense/internal/packfile"
	"github.com/condense-go/condense/internal/remedy"
	"github.com/condense-go/condense/internal/wholefile"
)

// PackSettings steer packing. The zero value packs at 4.5 bits a weight.
type PackSettings struct {
	// Bits is the width of a code, 1 to 8; by default 4. Block scales add 16/Block bits a weight.
	Bits int `json:"bits,omitempty"`
	// Budget, in place of Bits, chooses each tensor's bits for the least cost at this many bits a
	// weight on average, scales included.
	Budget float64 `json:"budget,omitempty"`

	// Block is the number of weights that share a scale: a multiple of 8 up to 4,096; by default 32.
	Block int `json:"block,omitempty"`
	// In place of blocks, OneTable gives each tensor one optimal table, and RowTables gives one to
	// every so many rows.
	OneTable  bool `json:"one_table,omitempty"`
	RowTables int  `json:"row_tables,omitempty"`

	// Zero keeps zeros exactly zero, as a pruned model needs.
	Zero bool `json:"zero,omitempty"`
	// Keep has shell patterns, in which * also matches /. A tensor whose whole name matches is copied.
	Keep []string `json:"keep,omitempty"`
	// Importance weights the error by its tensors of the same names: a value for each weight or column.
	// A stack of experts may have one for each expert and input. A budget weighs tensors by their mean importance.
	Importance *File `json:"-"`
	// Calibration is a file from the Python package's calibrate. The layers in it are packed for the least
	// error in their output, whatever their importance, and a budget goes by their measured costs.
	Calibration *File `json:"-"`

	// Threads is by default GOMAXPROCS. The packed file does not depend on it.
	Threads  int            `json:"threads,omitempty"`
	Progress func(Progress) `json:"-"`
	// Warn is told of files that were left out, and of tensors that fared worse than was asked for.
	Warn func(error) `json:"-"`
}

// Validate returns the [*SettingError] that packing would, whatever the file.
func (s PackSettings) Validate() error {
	switch {
	case s.Bits != 0 && !packfile.IsBits(s.Bits):
		return badSetting("Bits", "must be from 1 to %d, not %d", packfile.MaxBits, s.Bits)
	case s.Budget < 0 || math.IsNaN(s.Budget) || math.IsInf(s.Budget, 0):
		return badSetting("Budget", "must be a positive number of bits, not %v", s.Budget)
	case s.Block != 0 && !packfile.IsBlock(s.Block):
		err := badSetting("Block", "must be a multiple of 8 from 8 to %d, not %d", packfile.MaxBlock, s.Block)
		return remedy.OmitScales.Mark(err)
	case s.RowTables < 0:
		return badSetting("RowTables", "must be at least 1, not %d", s.RowTables)
	case s.Threads < 0:
		return badSetting("Threads", "must not be negative, but is %d", s.Threads)
	case s.Bits != 0 && s.Budget != 0:
		return badSetting("Budget", "chooses the bits, so they must not be set too")
	case s.Block != 0 && !s.hasScales(), s.OneTable && s.RowTables != 0:
		return badSetting("Block", "is one of three layouts, of which only one can be set")
	}
	return nil
}

func (s PackSettings) hasScales() bool { return !s.OneTable && s.RowTables == 0 }

// Pack shrinks the model at one path into a packed .safetensors file at another. The model is a
// folder, an index of shards, or a .safetensors, .npz or .npy file. The output is written whole or
// not at all, and never over an input.
//
// If the output is a folder or ends in a separator, the packed file goes into it, as do the
// config, tokenizer and other files of a model that is given by its folder.
func Pack(ctx context.Context, model, output string, s PackSettings) (*PackReport, error) {
	f, err := Open(ctx, model)
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }() // only read
	return f.PackTo(ctx, output, s)
}

// PackTo is [Pack] for a file that is open.
func (f *File) PackTo(ctx context.Context, output string, s PackSettings) (report *PackReport, err error) {
	if _, err := f.arrays(); err != nil {
		return nil, err
	}
	var ledger wholefile.Ledger
	defer ledger.Discard()
	for _, in := range []*File{f, s.Importance, s.Calibration} {
		if err := ledger.AddInput(in.Name(), in.Infos()...); err != nil {
			return nil, err
		}
	}
	var out *wholefile.Output
	if wholefile.IsFolder(output) {
		out, err = f.addInFolder(ctx, &ledger, output, f.stem()+packedSuffix, s.Warn)
	} else {
		out, err = ledger.AddOutput(output)
	}
	if err != nil {
		return nil, err
	}
	err = ledger.WriteAnywhere(out, func(w io.WriterAt) error {
		report, err = f.Pack(ctx, w, s)
		return err
	})
	if err != nil {
		return nil, err
	}
	return report, ledger.Commit()
}

// Pack writes the file's tensors to w as a packed .safetensors file, whose header comes last. It holds
// about one tensor in memory. Tensors that have under 2,048 weights, are one-dimensional, are not
// floating-point or are not finite are copied unchanged, as are their scales. Equal tensors are stored once.
func (f *File) Pack(ctx context.Context, w io.WriterAt, s PackSettings) (*PackReport, error) {
	if err := s.Validate(); err != nil {
		return nil, err
	}
	if w == nil {
		return nil, errors.New("the writer is nil")
	}
	job, err := newPackJob(ctx, f, s)
	if err != nil {
		return nil, err
	}
	if s.Budget != 0 {
		if err := job.spendBudget(ctx); err != nil {
			return nil, err
		}
	}
	size, err := job.write(ctx, w)
	if err != nil {
		return nil, err
	}
	job.warnOfResults()
	return job.report(f.in.Size(), size), nil
}
