package main

import (
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/condense-go/condense/files"
	"github.com/condense-go/condense/internal/dtype"
	"github.com/condense-go/condense/internal/input"
	"github.com/condense-go/condense/internal/safetensors"
	"github.com/condense-go/condense/quant/packed"
)

// modelTensor is a tensor of a test's model.
type modelTensor struct {
	safetensors.Tensor
	data []byte
}

func rawTensor(name, spelling string, data []byte, shape ...int64) modelTensor {
	return modelTensor{safetensors.Tensor{Name: name, DType: spelling, Shape: shape, Size: int64(len(data))}, data}
}

// floatTensor holds normal values, each passed through change unless that is nil.
func floatTensor(name string, typ dtype.Type, change func(i int, v float32) float32, shape ...int64) modelTensor {
	n, _ := dtype.Extent(shape, 1)
	r, values := rand.New(rand.NewPCG(1, uint64(n))), make([]float32, n)
	for i := range values {
		values[i] = float32(r.NormFloat64())
		if change != nil {
			values[i] = change(i, values[i])
		}
	}
	data := make([]byte, len(values)*typ.Size())
	typ.EncodeFloat32(data, values)
	return rawTensor(name, safetensors.Spell(typ), data, shape...)
}

func saveModel(t *testing.T, path string, metadata map[string]string, tensors ...modelTensor) {
	header, body := safetensors.Header{Metadata: metadata}, []byte{}
	for _, tensor := range tensors {
		header.Tensors, body = append(header.Tensors, tensor.Tensor), append(body, tensor.data...)
	}
	start, err := header.Encode(0)
	require.NoError(t, err)
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o777))
	require.NoError(t, os.WriteFile(path, append(start, body...), 0o666))
}

// inModelFolder moves the test to a folder that holds the model "in".
func inModelFolder(t *testing.T) {
	t.Chdir(t.TempDir())
	nan := func(i int, v float32) float32 { return v / float32(i-100) * float32(i-100) }
	huge := rawTensor("huge", "F64", slices.Repeat([]byte{0, 0, 0, 0, 0, 0, 0, 0x7f}, 2048), 2, 1024)
	saveModel(t, "in", map[string]string{"format": "pt", "note": "<é>\n\x1b"},
		floatTensor("a/w", dtype.Float32, nil, 71, 33),
		floatTensor("a/w.codes", dtype.Float64, nil, 3, 7, 101),
		floatTensor("half", dtype.Float16, func(_ int, v float32) float32 { return v * 4e4 }, 64, 64),
		floatTensor("brain", dtype.BFloat16, func(i int, v float32) float32 {
			return v * float32(i%3) * 1e-20
		}, 2048, 1),
		floatTensor("bias", dtype.Float32, nil, 5000),
		floatTensor("small", dtype.Float32, nil, 23, 89),
		floatTensor("scalar", dtype.Float32, nil),
		floatTensor("empty", dtype.Float32, nil, 4096, 0),
		floatTensor("nan", dtype.Float32, nan, 64, 64),
		huge,
		rawTensor("fp8", "F8_E4M3", make([]byte, 4097), 17, 241),
		rawTensor("ints", "I32", make([]byte, 4*4096), 64, 64),
	)
}

func condenseLine(t *testing.T, line string) outcome { return condense(t, "", strings.Fields(line)...) }

func packLine(t *testing.T, flags string) files.PackReport {
	return parseJSON[files.PackReport](t, condenseLine(t, "pack --json "+flags))
}

func openInput(t *testing.T, path string) *input.File {
	file, err := input.OpenIn(input.System, path)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, file.Close()) })
	return file
}

func valuesOf(t *testing.T, path, name string) []float64 {
	file, err := files.Open(t.Context(), path)
	require.NoError(t, err)
	array, err := file.ReadArray(t.Context(), name)
	require.NoError(t, errors.Join(err, file.Close()))
	return array.Values
}

func contentOf(t *testing.T, path string) string {
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(data)
}

func namesIn(t *testing.T, folder string) (names []string) {
	entries, err := os.ReadDir(folder)
	require.NoError(t, err)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

func TestPackListsWhatItCopied(t *testing.T) {
	inModelFolder(t)
	report, reasons := packLine(t, "in -o out --keep *.codes"), map[string]string{}
	for _, row := range report.Tensors {
		reasons[row.Name] = row.Copied
	}
	require.Equal(t, map[string]string{
		"a/w": "", "half": "", "brain": "", "a/w.codes": "matches --keep", "bias": "one-dimensional",
		"small": "under 2,048 weights", "scalar": "under 2,048 weights", "empty": "under 2,048 weights",
		"nan": "holds non-finite values", "huge": "outside the range of float32",
		"fp8": "type FP8", "ints": "type int32",
	}, reasons)
	require.Equal(t, int64(71*33+4096+2048), report.Weights)
	require.InDelta(t, 4.55, report.BitsPerWeight, 0.05)
	require.Len(t, contentOf(t, "out"), int(report.OutputBytes))

	text := condenseLine(t, "pack in -o out").succeeds(t)
	require.Regexp(t, `(?m)^a/w +float32 +71x33 +2,343 +4\.\d+ +0\.00\d+ +0\.0\d+ in \d+$`, text)
	require.Regexp(t, `(?m)^nan .* copied: holds non-finite values$`, text)
	require.Regexp(t, `(?m)^total packed +10,608 `, text)
}

func TestPackFlagsReachTheTensors(t *testing.T) {
	inModelFolder(t)
	x := valuesOf(t, "in", "a/w")
	importance := floatTensor("a/w", dtype.Float32, func(i int, _ float32) float32 { return float32(i) }, 33)
	saveModel(t, "importance", nil, importance)
	columns := make([]float32, 33)
	dtype.Float32.DecodeFloat32(columns, importance.data)
	for flags, opt := range map[string]packed.Option{
		"": {}, "--threads 3": {}, "--block 48": packed.WithBlock(48),
		"--one-table": packed.WithOneTable(), "--zero": packed.WithZero(),
		"--row-tables 5": packed.WithRowTables(5), "--importance importance": packed.WithImportance(columns),
	} {
		packLine(t, "in -o out --bits 3 "+flags)
		file, err := packed.Open("out")
		require.NoError(t, err)
		got, err := file.Tensor("a/w")
		require.NoError(t, err)
		want, _, err := packed.Pack(x, []int{71, 33}, 3, opt)
		require.NoError(t, err)
		require.Equal(t, want, got, flags)
	}
}

func TestABudgetWithoutCostsRobsNoTensor(t *testing.T) {
	t.Chdir(t.TempDir())
	saveModel(t, "in", nil,
		floatTensor("normal", dtype.Float32, nil, 64, 64),
		floatTensor("spiky", dtype.Float32, func(_ int, v float32) float32 { return v * v * v * v * v }, 50, 100),
		floatTensor("infinite", dtype.Float32, func(i int, v float32) float32 { return v / float32(i) }, 64, 64),
	)
	for _, flags := range []string{"--bits 2", "--bits 3 --block 64", "--bits 3 --block 16", "--bits 4"} {
		equal := packLine(t, "in -o out "+flags)
		for _, more := range []float64{0.001, 0.2} {
			budget := equal.BitsPerWeight + more
			report := packLine(t, "in -o out --budget "+strconv.FormatFloat(budget, 'g', -1, 64))
			require.LessOrEqual(t, report.BitsPerWeight, budget)
			for i, row := range report.Tensors {
				require.LessOrEqual(t, row.Error, equal.Tensors[i].Error, flags)
			}
		}
	}
	require.Less(t, packLine(t, "in -o out --budget 3.99").Error, packLine(t, "in -o out --bits 3").Error)
	require.Equal(t, 8, packLine(t, "in -o out --budget 1e300").Tensors[0].Bits)

	// What a tensor cannot use goes to the others.
	saveModel(t, "mask", nil, floatTensor("normal", dtype.Float32, nil, 64, 64),
		floatTensor("mask", dtype.Float32, func(i int, _ float32) float32 { return float32(i % 2) }, 64, 64))
	rows := packLine(t, "mask -o out --budget 3.6").Tensors
	require.Equal(t, []any{5, 1, 0.0}, []any{rows[0].Bits, rows[1].Bits, rows[1].Error})

	require.Equal(t, 128, packLine(t, "in -o out --budget 3 --block 128").Tensors[0].Block)
	condenseLine(t, "pack in -o out --budget 1").fails(t, "too small", "1.1")
}

func TestPackRefusals(t *testing.T) {
	inModelFolder(t)
	packLine(t, "in -o packed")
	require.NoError(t, os.WriteFile("text", []byte("1 2 3"), 0o666))
	require.NoError(t, os.Link("in", "link"))
	saveModel(t, "negative", nil, floatTensor("half", dtype.Float32, nil, 64))
	saveModel(t, "short", nil, floatTensor("half", dtype.Float32, nil, 63))
	saveModel(t, "other", nil, floatTensor("other", dtype.Float32, nil, 64))
	before, original := namesIn(t, "."), contentOf(t, "in")
	for line, want := range map[string]string{
		"pack in":                              "--output",
		"pack in -o ./in":                      "would overwrite the input",
		"pack in -o link":                      "would overwrite the input",
		"pack in -o -":                         "must be a file",
		"pack in -o absent/out":                "absent/out",
		"pack text -o out":                     "plain numbers",
		"pack packed -o out":                   "already packed",
		"pack . -o out":                        "is a folder without",
		"pack in -o out --bits 0":              "1 to 8",
		"pack in -o out --bits 4 --budget 4":   "can't be used together",
		"pack in -o out --budget NaN":          "positive",
		"pack in -o out --block 0":             "multiple of 8",
		"pack in -o out --block 8 --one-table": "can't be used together",
		"pack in -o out --row-tables 0":        "at least 1",
		"pack in -o out --keep hal":            "matches no tensor",
		"pack in -o out --keep [":              "syntax error",
		"pack in -o out --importance negative": `negative: tensor "half", index`,
		"pack in -o out --importance short":    "each of 64 columns",
		"pack in -o out --importance other":    "no importance",
		"pack in -o other --importance other":  "would overwrite",
		"unpack in -o out":                     "not a packed file",
		"unpack text -o out":                   "not a packed file",
		"unpack packed -o packed":              "would overwrite the input",
		"unpack packed -o out.npy":             "holds 12 tensors",
		"unpack packed -o out.npz":             "no type for bfloat16",
		"fit packed --tensor half":             "condense unpack",
	} {
		condenseLine(t, line).fails(t, want)
	}
	require.Equal(t, before, namesIn(t, "."))
	require.Equal(t, original, contentOf(t, "in"))
}
