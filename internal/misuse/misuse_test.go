// Package misuse tests that the public packages meet zero values and nil with an answer or an error.
package misuse

import (
	"context"
	"io"
	"reflect"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/condense-go/condense/files"
	"github.com/condense-go/condense/models"
	"github.com/condense-go/condense/models/attributes"
	"github.com/condense-go/condense/models/corpus"
	"github.com/condense-go/condense/models/crf"
	"github.com/condense-go/condense/models/grammar"
	"github.com/condense-go/condense/models/linear"
	"github.com/condense-go/condense/models/lm"
	"github.com/condense-go/condense/models/parser"
	"github.com/condense-go/condense/quant"
	"github.com/condense-go/condense/quant/packed"
	"github.com/condense-go/condense/solver"
)

// callWithZeros calls f with zero values, and again with one zero element in each slice.
// Contexts, writers and functions are real, as everywhere in Go.
func callWithZeros(t *testing.T, name string, f reflect.Value) {
	for length := range 2 {
		var args []reflect.Value
		for in := range f.Type().Ins() {
			switch {
			case in == reflect.TypeFor[context.Context]():
				args = append(args, reflect.ValueOf(t.Context()))
			case in == reflect.TypeFor[io.Writer]():
				args = append(args, reflect.ValueOf(io.Discard))
			case in.Kind() == reflect.Slice && length > 0:
				args = append(args, reflect.MakeSlice(in, length, length))
			default:
				args = append(args, reflect.Zero(in))
			}
		}
		call := f.Call
		if f.Type().IsVariadic() {
			call = f.CallSlice
		}
		require.NotPanics(t, func() { call(args) }, name)
	}
}

func TestZeroValuesDoNotPanic(t *testing.T) {
	for _, zero := range []any{
		new(quant.Codebook), new(quant.Classes), new(quant.Sketch), (*quant.Sketch)(nil), new(quant.InputError),
		new(packed.Tensor), new(packed.File), new(solver.Settings),
		new(corpus.Reader), new(corpus.ColumnReader), &corpus.ColumnReader{RequireTags: true}, new(corpus.TreeReader),
		new(corpus.Dataset), new(corpus.Tagged), new(corpus.Tree), new(corpus.TagScore), new(corpus.TreeScore),
		new(corpus.LineError), new(corpus.EntityCounts),
		new(linear.Model), new(crf.Model), new(parser.Model),
		(*linear.Model)(nil), (*crf.Model)(nil), (*parser.Model)(nil),
		new(linear.Settings), new(crf.Settings), new(parser.Settings), new(quant.Settings),
		new(lm.Model), (*lm.Model)(nil), new(lm.Trainer), new(lm.Settings),
		new(grammar.Model), (*grammar.Model)(nil), new(grammar.Settings),
		new(attributes.Model), (*attributes.Model)(nil), new(attributes.Catalog), new(attributes.Examples),
		new(attributes.File), new(attributes.Settings), new(attributes.PairScore),
		new(corpus.Phrase), new(corpus.PhraseReader), new(corpus.BracketScore),
		new(packed.Calibration), (*packed.Calibration)(nil),
		new(files.File), (*files.File)(nil), new(files.FitResult), new(files.PackSettings), new(files.SettingError),
		new(files.Segmentation), (*files.Segmentation)(nil),
	} {
		value := reflect.ValueOf(zero)
		for method, f := range value.Methods() {
			callWithZeros(t, value.Type().String()+"."+method.Name, f)
		}
	}
}

func TestNilArgumentsDoNotPanic(t *testing.T) {
	for _, f := range []any{
		quant.Fit[float64], quant.FitInto[float64], quant.FitRows[float64], quant.FitColumns[float64],
		quant.Curve[float64], quant.FitByBIC[float64], quant.FitWithin[float64], quant.FitExplaining[float64],
		quant.Explained[float64], quant.Describe[float64], quant.Encode[uint8, float64],
		quant.EncodeStochastic[uint8, float64], quant.Decode[float64, uint8], quant.NewSketch, quant.Add[float64],
		quant.Segment[float64], quant.FitChannels[float64],
		packed.Pack[float32], packed.Save, packed.Open, packed.OpenBytes, solver.Solve, models.Inspect, models.IsModel,
		packed.Try[float32], packed.Stack, packed.NewCalibration,
		corpus.ReadDataset, corpus.ReadTreebank, corpus.EachLine, corpus.Entities,
		corpus.AppendCoNLLU, linear.CrossValidate, solver.ParseMethod, quant.ParseMethod, quant.ParseObjective,
		files.Open, files.OpenFS, files.OpenReader, files.OpenReaderAt, files.Fit, files.Pack, files.Unpack,
		files.FitEach, files.Segment,
		linear.Train, linear.Load, crf.Train, crf.Load, parser.Train, parser.Load, packed.OpenTensor,
		lm.NewTrainer, lm.Load, lm.ParseQuestion, lm.ReadQuestions, lm.ReadAnswers,
		grammar.Train, grammar.Load, corpus.NewPhraseReader,
		attributes.Find, attributes.Load, attributes.NewExamples, attributes.ReadLabels, attributes.Slice,
	} {
		callWithZeros(t, reflect.TypeOf(f).String(), reflect.ValueOf(f))
	}
}

func TestMisuseIsNamed(t *testing.T) {
	second := func(_ any, err error) error { return err }
	x := []float64{1, 2, 3}
	require.NoError(t, quant.FitInto(nil, nil, x, 2))
	require.ErrorContains(t, quant.Add(nil, x), "NewSketch")
	require.ErrorContains(t, second(solver.Solve(t.Context(), nil, 3, solver.Settings{})), "no learner")
	require.ErrorContains(t,
		second(solver.Solve(t.Context(), solver.LearnerFunc(nil), 3, solver.Settings{})), "no learner")
	require.ErrorContains(t, second((&corpus.ColumnReader{RequireTags: true}).Read()), "NewColumnReader")
	require.ErrorContains(t, second(new(corpus.Reader).Read()), "NewReader")
	require.ErrorContains(t, second(new(linear.Model).MarshalBinary()), "Train or Load")
	require.ErrorContains(t, second(new(crf.Model).Tag([]string{"a"})), "Train or Load")
	require.Empty(t, new(linear.Model).Predict(corpus.Example{Text: "a"}))
	require.Equal(t, []corpus.Word{{Form: "a", Head: corpus.NoHead}},
		new(parser.Model).Parse([]corpus.Word{{Form: "a"}}))
}
