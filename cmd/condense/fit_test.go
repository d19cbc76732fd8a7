package main

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/condense-go/condense/internal/shareddata"
	"github.com/condense-go/condense/kernels"
	"github.com/condense-go/condense/quant"
)

// fitTensor is a tensor of a test's .safetensors file.
type fitTensor struct {
	name, dtype string
	shape       []int
	data        any
}

func saveFitTensors(t *testing.T, path string, tensors ...fitTensor) {
	header, body := map[string]any{}, []byte{}
	for _, tensor := range tensors {
		start := len(body)
		var err error
		body, err = binary.Append(body, binary.LittleEndian, tensor.data)
		require.NoError(t, err)
		header[tensor.name] = map[string]any{
			"dtype": tensor.dtype, "shape": tensor.shape, "data_offsets": []int{start, len(body)},
		}
	}
	text, err := json.Marshal(header)
	require.NoError(t, err)
	file := append(binary.LittleEndian.AppendUint64(nil, uint64(len(text))), text...)
	require.NoError(t, os.WriteFile(path, append(file, body...), 0o666))
}

// inFitFolder moves the test to a folder of small inputs.
func inFitFolder(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, text := range map[string]string{
		"a.txt": "2\n3\n7\n", "b.txt": "8\n19\n", "wa.txt": "1 1 2", "wb.txt": "0 5",
		"nan.txt": "# note\n1\n\nnan\n3\n", "negative.txt": "1\n-1\n", "empty.txt": "", "zeros.txt": "0 0",
	} {
		require.NoError(t, os.WriteFile(name, []byte(text), 0o666))
	}
	saveFitTensors(t, "m.safetensors",
		fitTensor{"x", "F32", []int{2, 3}, []float32{1, 2, 3, 11, 12, 13}},
		fitTensor{"w", "U8", []int{6}, []uint8{1, 0, 0, 0, 0, 1}},
		fitTensor{"turned", "U8", []int{3, 2}, []uint8{1, 1, 1, 1, 1, 1}},
		fitTensor{"half", "F16", []int{2}, []uint16{0x3c00, 0x4000}},
		fitTensor{"brain", "BF16", []int{2}, []uint16{0x4040, 0x4080}},
		fitTensor{"big", "I32", []int{2}, []int32{1<<24 + 1, 1 << 24}},
		fitTensor{"inf", "F64", []int{3}, []float64{1, 2, math.Inf(1)}},
		fitTensor{"fp8", "F8_E4M3", []int{1}, []uint8{1}})
	saveFitTensors(t, "importance.safetensors",
		fitTensor{"other", "U8", []int{1}, []uint8{1}},
		fitTensor{"x", "F32", []int{2, 3}, []float32{0, 0, 1, 1, 0, 0}})
}

func fitLine(t *testing.T, stdin, line string) outcome {
	return condense(t, stdin, strings.Fields("fit "+line)...)
}

func TestFitLevels(t *testing.T) {
	inFitFolder(t)
	for _, c := range []struct {
		line, valueType string
		levels          []float64
		counts          []int64
		sse             float64
	}{
		{"-k 2", "float64", []float64{-4, 2}, []int64{1, 3}, 2},
		{"- a.txt -k 1", "float64", []float64{2}, []int64{7}, 64},
		{"-k 3 --zero", "float64", []float64{-4, 0, 2.5}, []int64{1, 1, 2}, 1.5},
		{"-k 2 --symmetric", "float64", []float64{-2.5, 2.5}, []int64{1, 3}, 5},
		{"a.txt b.txt -k 2", "float64", []float64{5, 19}, []int64{4, 1}, 26},
		{"a.txt b.txt -k 2 --method quadratic --threads 1", "float64", []float64{5, 19}, []int64{4, 1}, 26},
		{"a.txt b.txt -k 2 --weights wa.txt --weights wb.txt", "float64", []float64{4.75, 19}, []int64{4, 1}, 20.75},
		{"b.txt", "float64", []float64{8, 19}, []int64{1, 1}, 0},
		{"nan.txt -k 1 --skip-non-finite", "float64", []float64{2}, []int64{2}, 2},
		{"m.safetensors --tensor x -k 2", "float32", []float64{2, 12}, []int64{3, 3}, 4},
		{"m.safetensors --tensor x -k 2 --weights-tensor w", "float32", []float64{1, 13}, []int64{3, 3}, 0},
		{"m.safetensors --tensor x -k 2 --weights importance.safetensors", "float32", []float64{
			3, 11,
		}, []int64{3, 3}, 0},
		{"m.safetensors --tensor half", "float16", []float64{1, 2}, []int64{1, 1}, 0},
		{"m.safetensors --tensor brain", "bfloat16", []float64{3, 4}, []int64{1, 1}, 0},
		{"m.safetensors --tensor half --tensor brain -k 1", "float32", []float64{2.5}, []int64{4}, 5},
		{"m.safetensors --tensor big", "float64", []float64{1 << 24, 1<<24 + 1}, []int64{1, 1}, 0},
	} {
		t.Run(c.line, func(t *testing.T) {
			o := fitLine(t, "-4 1 2 3", c.line+" --json")
			book := parseJSON[quant.Codebook](t, o)
			require.Len(t, book.Levels, len(c.levels))
			require.InDeltaSlice(t, c.levels, book.Levels, 1e-12)
			require.Equal(t, c.counts, book.Counts)
			require.InDelta(t, c.sse, book.SSE, 1e-12)
			require.Equal(t, c.valueType, parseJSON[fitExtras](t, o).Type)
			require.Empty(t, o.stderr)
		})
	}
}

func TestFitErrors(t *testing.T) {
	inFitFolder(t)
	for line, message := range map[string]string{
		"missing.txt":                         "missing.txt: ",
		"a.txt -k 0":                          "-k must be from 1 to 65536",
		"a.txt -k 65537":                      "-k must be from 1 to 65536",
		"a.txt --threads=-1":                  "--threads",
		"a.txt -k 4 --zero --symmetric":       "odd k",
		"a.txt --memory lots":                 "not a size",
		"- --weights -":                       "stdin can be only one",
		"empty.txt":                           "empty.txt: ",
		"b.txt --weights zeros.txt":           "b.txt: ",
		"a.txt nan.txt":                       "nan.txt: line 4: the value is NaN or infinite; --skip-non-finite",
		"a.txt b.txt --weights wa.txt":        "once for each file",
		"a.txt --weights wb.txt":              "3 in a.txt and 2 in wb.txt",
		"b.txt --weights wa.txt":              "2 in b.txt and 3 in wa.txt",
		"a.txt --weights m.safetensors":       "choose one with --weights-tensor",
		"m.safetensors":                       "choose one with --tensor",
		"m.safetensors --tensor fp8":          "F8_E4M3",
		"m.safetensors --tensor x --tensor y": `no tensor "y"`,

		"a.txt b.txt --weights wa.txt --weights negative.txt":    "negative.txt: line 2: the weight is negative",
		"m.safetensors --tensor x --tensor inf":                  `m.safetensors: tensor "inf", index 2: the value`,
		"m.safetensors --tensor x --weights m.safetensors":       "choose one with --weights-tensor",
		"m.safetensors --tensor x --weights-tensor half":         `6 in m.safetensors: tensor "x" and 2 in`,
		"m.safetensors --tensor x --weights-tensor turned":       "shape [3 2]",
		"m.safetensors --tensor x --tensor w --weights-tensor w": "once for each --tensor",
		"a.txt --method quadratic --memory 20B":                  "only --method pruned can stream",
	} {
		t.Run(line, func(t *testing.T) { fitLine(t, "", line).fails(t, message) })
	}
	fitLine(t, "1\n2\nx3y\n", "").fails(t, "stdin: line 3")
}

func TestFitTable(t *testing.T) {
	o := fitLine(t, "height\n2\n3\n7\n8\nnan\n19\n", "-k 2 --skip-non-finite")
	require.Equal(t, `code  level  count  min  max
   0      5      4    2    8
   1     19      1   19   19

source     stdin
values     6 float64, of which 1 skipped as not finite
SSE        26 (the least possible)
RMS error  2.28035
`, o.succeeds(t))
	require.Equal(t, "condense: stdin: skipped line 1 as a heading: \"height\"\n", o.stderr)

	inFitFolder(t)
	require.Contains(t, fitLine(t, "", "m.safetensors --tensor w --tensor half").succeeds(t), " 8 uint8 and float16\n")
	require.Contains(t, fitLine(t, "1800000000000 1800000000001", "-k 1").succeeds(t), " 1800000000000.5 ")
	require.Contains(t, fitLine(t, "2 3 7 8 19", "-k 2 --method bisection").succeeds(t), "may miss the optimum")
	require.Contains(t, fitLine(t, "-1e300 1e300", "-k 1").succeeds(t), "too large for float64")
	require.Contains(t, fitLine(t, "-1e300 1e300", "-k 1 --json").succeeds(t), `"sse": "Infinity"`)
}

func TestFitStatsOnlyWhenAsked(t *testing.T) {
	require.NotContains(t, fitLine(t, "1 2", "--json").succeeds(t), "seconds")
	extras := parseJSON[fitExtras](t, fitLine(t, "1 2", "--json --stats --threads 3"))
	require.GreaterOrEqual(t, *extras.Seconds, extras.LoadSeconds)
	require.Equal(t, 3, extras.Threads)
	require.Equal(t, kernels.Active(), extras.Kernels)
}

func TestFitAgreesWithCkmeans(t *testing.T) {
	table, err := os.ReadFile(shareddata.Path(t, "expected", "ckmeans.tsv"))
	require.NoError(t, err)
	rows := strings.Split(strings.TrimSpace(string(table)), "\n")[1:]
	require.NotEmpty(t, rows)
	for _, row := range rows {
		cells, choose := strings.Fields(row), "--column"
		file := cells[0]
		name := cells[1]
		centre := cells[2]
		asked := cells[3]
		k := cells[4]
		sizes := cells[6]
		if strings.HasPrefix(file, "weights/") {
			choose = "--tensor"
		}
		book := parseJSON[quant.Codebook](t,
			condense(t, "", "fit", shareddata.Path(t, file), choose, name, "--centre", centre, "-k", asked, "--json"))
		cost, err := strconv.ParseFloat(cells[5], 64)
		require.NoError(t, err)
		require.InEpsilon(t, cost, book.Cost, 1e-9, row)
		require.Equal(t, k, strconv.Itoa(len(book.Levels)), row)
		if centre == "mean" { // medians' optima tie
			require.Equal(t, "["+strings.ReplaceAll(sizes, ",", " ")+"]", fmt.Sprint(book.Counts), row)
		}
	}
}

func TestDemo(t *testing.T) {
	text := condense(t, "", "demo", "-n", "2k", "-k", "3", "--symmetric").succeeds(t)
	for _, part := range []string{"synthetic", "2,000 float64", "SSE", "time", string(kernels.Active())} {
		require.Contains(t, text, part)
	}
	book := parseJSON[quant.Codebook](t,
		condense(t, "", "demo", "-n", "4", "-k", "2", "--distribution", "even", "--json"))
	require.Equal(t, []float64{0.5, 2.5}, book.Levels)
	condense(t, "", "demo", "--distribution", "bell").fails(t, "cauchy")
}
