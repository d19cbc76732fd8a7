package condense

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/log"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/register"

	"github.com/condense-go/condense/beam/internal/store"
	"github.com/condense-go/condense/files"
)

// FitFiles is [Fit] for the values in the files that match some patterns, on any file system that
// is registered with Beam. It reads them as "condense fit" does, and splits the large ones. Each
// pass reads them again, so the runner never holds the values. Tables are pooled by the name of the
// first one's column. Notes go to Beam's log, and not to split.Warn.
func FitFiles(s beam.Scope, patterns []string, split files.SplitSettings, settings Settings) (beam.PCollection, error) {
	if len(patterns) == 0 {
		return beam.PCollection{}, errors.New("there is no pattern of files")
	}
	// The reader refuses what is not finite while it knows the place, and marks a skipped row as NaN.
	split.SkipNonFinite = split.SkipNonFinite || settings.Quantizer.SkipNonFinite
	settings.Quantizer.SkipNonFinite = true
	g, err := newGraph(s, "condense.FitFiles", settings)
	if err != nil {
		return beam.PCollection{}, err
	}
	splitJSON, err := json.Marshal(split)
	if err != nil {
		return beam.PCollection{}, err
	}
	s = g.scope
	paths, columns := beam.ParDo2(s, &listFn{Patterns: patterns, Split: splitJSON}, beam.Impulse(s))
	column := beam.SideInput{Input: columns}
	parts := beam.Reshuffle(s, beam.ParDo(s, &splitFn{Split: splitJSON}, beam.Reshuffle(s, paths), column))
	states := g.passes(func(s beam.Scope, p pass, states beam.SideInput) beam.PCollection {
		return beam.ParDo(s, &sketchPartsFn{Pass: p}, parts, states)
	})
	result := beam.ParDo(s, resultFn, states)
	return beam.ParDo(s, &nameColumnsFn{Weights: split.Table.WeightsColumn}, result, column), nil
}

// filePart is a part, and the file that it is of.
type filePart struct {
	Path string
	Plan []byte
}

// withFile opens a file for the length of a call.
func withFile(ctx context.Context, path string, use func(*files.File) error) error {
	bytes, err := store.Open(ctx, path)
	if err != nil {
		return err
	}
	defer bytes.Close()
	file, err := files.OpenReaderAt(ctx, path, bytes, bytes.Size())
	if err != nil {
		return err
	}
	return errors.Join(use(file), file.Close())
}

func splitFile(ctx context.Context, path string, s files.SplitSettings) (parts []files.Part, err error) {
	err = withFile(ctx, path, func(file *files.File) error {
		parts, err = file.Split(ctx, s)
		return err
	})
	return parts, err
}

func warnIn(ctx context.Context) func(error) { return func(note error) { log.Warn(ctx, note) } }

// listFn emits the path of each file. It also emits the column that is read in the first one with
// values, or "" if that is no table.
type listFn struct {
	Patterns []string
	Split    []byte // the settings as JSON, since Beam refuses a field that is a function
}

func (f *listFn) ProcessElement(ctx context.Context, _ []byte, emitPath, emitColumn func(string)) error {
	var s files.SplitSettings
	if err := json.Unmarshal(f.Split, &s); err != nil {
		return err
	}
	paths, err := store.List(ctx, f.Patterns)
	if err != nil {
		return err
	}
	var parts []files.Part
	for i := 0; i < len(paths) && len(parts) == 0; i++ {
		parts, err = splitFile(ctx, paths[i], s)
		if err != nil {
			return err
		}
	}
	if len(parts) == 0 {
		return fmt.Errorf("none of the %d files has a value", len(paths))
	}
	emitColumn(parts[0].Column)
	for _, path := range paths {
		emitPath(path)
	}
	return nil
}

// splitFn emits the parts of a file.
type splitFn struct{ Split []byte }

func (f *splitFn) ProcessElement(ctx context.Context, path, column string, emit func(filePart)) error {
	var s files.SplitSettings
	if err := json.Unmarshal(f.Split, &s); err != nil {
		return err
	}
	s.Warn = warnIn(ctx)
	if s.Table.ColumnNumber == 0 {
		s.Table.Column = column
	}
	parts, err := splitFile(ctx, path, s)
	if err != nil {
		return err
	}
	for _, part := range parts {
		if column == "" && part.Column != "" {
			return fmt.Errorf("%s: is a table, and the first file is not; if all are, choose a column", path)
		}
		emit(filePart{path, part.Plan})
	}
	return nil
}

// sketchPartsFn makes a pass over parts of files. It opens none once the fit has ended.
type sketchPartsFn struct {
	Pass   pass
	bundle bundle
}

func (f *sketchPartsFn) StartBundle(stateLookup, messageEmitter) { f.bundle = newBundle(&f.Pass) }

func (f *sketchPartsFn) ProcessElement(
	ctx context.Context, part filePart, lookUp stateLookup, emit messageEmitter,
) error {
	k, err := f.bundle.sketchOf(noKey, lookUp)
	if err != nil || k.sketch == nil {
		return err
	}
	var warn func(error)
	if f.Pass.Number == 1 {
		warn = warnIn(ctx)
	}
	add := func(values, weights []float64) error {
		if err := k.add(ctx, Chunk{values, weights}); err != nil {
			return fmt.Errorf("%s: %w", part.Path, err)
		}
		return nil
	}
	return withFile(ctx, part.Path, func(file *files.File) error {
		return file.ReadPart(ctx, files.Part{Plan: part.Plan}, add, warn)
	})
}

func (f *sketchPartsFn) FinishBundle(ctx context.Context, _ stateLookup, emit messageEmitter) error {
	return f.bundle.send(ctx, emit)
}

// nameColumnsFn gives the codebook of a table its columns and round breaks, as the command does.
type nameColumnsFn struct{ Weights string }

func (f *nameColumnsFn) ProcessElement(r Result, column string) Result {
	if column != "" {
		r.Classes.Column, r.Classes.WeightsColumn = column, f.Weights
		r.Classes.Breaks = r.Classes.Codebook.RoundBreaks()
	}
	return r
}

func init() {
	beam.RegisterType(reflect.TypeFor[filePart]())
	register.DoFn4x1[context.Context, []byte, func(string), func(string), error](&listFn{})
	register.DoFn4x1[context.Context, string, string, func(filePart), error](&splitFn{})
	register.DoFn4x1[context.Context, filePart, stateLookup, messageEmitter, error](&sketchPartsFn{})
	register.DoFn2x1[Result, string, Result](&nameColumnsFn{})
	register.Emitter1[filePart]()
}
