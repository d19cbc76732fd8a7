package main

import (
	"encoding/binary"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/condense-go/condense/files"
	"github.com/condense-go/condense/internal/dtype"
	"github.com/condense-go/condense/internal/shareddata"
)

// These test what packing knows of a model as a whole: its folder, the kin among its tensors, and its calibration.

func times(factor float32) func(int, float32) float32 {
	return func(_ int, v float32) float32 { return v * factor }
}

func rowsByName(report files.PackReport) map[string]files.TensorReport {
	rows := map[string]files.TensorReport{}
	for _, row := range report.Tensors {
		rows[row.Name] = row
	}
	return rows
}

func touch(t *testing.T, paths ...string) {
	for _, path := range paths {
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o777))
		require.NoError(t, os.WriteFile(path, []byte("of "+filepath.Base(path)), 0o666))
	}
}

func treeOf(t *testing.T, folder string) (paths []string) {
	require.NoError(t, fs.WalkDir(os.DirFS(folder), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			paths = append(paths, path)
		}
		return err
	}))
	return paths
}

func TestAFolderGoesThroughPackAndUnpack(t *testing.T) {
	t.Chdir(t.TempDir())
	saveModel(t, "m/weights.safetensors", nil, floatTensor("w", dtype.Float32, nil, 64, 64))
	touch(t, "m/config.json", "m/1_Pooling/config.json", "m/2_Dense/model.safetensors", "blobs/spiece.model",
		"m/pytorch_model.bin", "m/onnx/model.onnx", "m/onnx/config.json", "m/.git/HEAD")
	require.NoError(t, os.Symlink("../blobs/spiece.model", "m/spiece.model"))
	carried := []string{"1_Pooling/config.json", "2_Dense/model.safetensors", "config.json", "spiece.model"}

	for _, output := range []string{"new/p/", "new/p", "m/inner/", "m/inner"} { // the second time, each exists
		run := condenseLine(t, "pack m -o "+output)
		require.Zero(t, run.status, run.stderr)
		require.Contains(t, run.stderr, `"onnx/", "pytorch_model.bin"`)
		require.Equal(t, append(carried, "weights.packed.safetensors"), treeOf(t, output))
	}
	condenseLine(t, "unpack new/p -o r/").succeeds(t)
	require.Equal(t, append(carried, "weights.safetensors"), treeOf(t, "r"))
	require.Equal(t, "of spiece.model", contentOf(t, "r/spiece.model"))

	condenseLine(t, "pack m -o file").succeeds(t)
	require.Equal(t, contentOf(t, "file"), contentOf(t, "new/p/weights.packed.safetensors"))
	condenseLine(t, "unpack file -o alone/").succeeds(t)
	require.Equal(t, contentOf(t, "r/weights.safetensors"), contentOf(t, "alone/model.safetensors"))

	before := treeOf(t, ".")
	condenseLine(t, "pack m -o m/").fails(t, "own folder")
	condenseLine(t, "unpack new/p -o new/p").fails(t, "own folder")
	require.Equal(t, 1, condenseLine(t, "pack m -o failed/ --keep typo").status)
	require.Equal(t, before, treeOf(t, "."))
	require.NoDirExists(t, "failed")
}

func TestAShardedFolder(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, name := range []string{"a", "b", "head"} {
		saveModel(t, "m/"+name+".safetensors", nil, floatTensor(name, dtype.Float32, nil, 64, 64))
	}
	touch(t, "m/config.json")
	index := `{"weight_map": {"a": "a.safetensors", "b": "./b.safetensors"}}`
	require.NoError(t, os.WriteFile("m/model.safetensors.index.json", []byte(index), 0o666))
	for _, output := range []string{"file", "p/"} {
		note := condenseLine(t, "pack m -o "+output).stderr
		require.Regexp(t, `^[^\n]*index does not list them: "head.safetensors"\n$`, note)
	}
	require.Equal(t, []string{"config.json", "model.packed.safetensors"}, treeOf(t, "p"))
	condenseLine(t, "unpack p -o r/").succeeds(t)
	require.Equal(t, []string{"a.safetensors", "b.safetensors", "config.json", "model.safetensors.index.json"},
		treeOf(t, "r"))
	require.Equal(t, valuesOf(t, "r", "a"), valuesOf(t, "r", "b"))
}

func TestEqualTensorsAreStoredOnce(t *testing.T) {
	t.Chdir(t.TempDir())
	lastDiffers := func(i int, v float32) float32 { return v + float32(i/4095) }
	saveModel(t, "in", nil,
		floatTensor("embed", dtype.Float32, nil, 64, 64), floatTensor("nearly", dtype.Float32, lastDiffers, 64, 64),
		floatTensor("reshaped", dtype.Float32, nil, 32, 128), floatTensor("head", dtype.Float32, nil, 64, 64),
		rawTensor("ids", "I8", make([]byte, 5000), 5000), rawTensor("more ids", "I8", make([]byte, 5000), 5000))
	saveModel(t, "importance", nil, floatTensor("head", dtype.Float32, func(int, float32) float32 { return 1e4 }, 64))
	for _, flags := range []string{"", "--budget 3", "--keep head", "--budget 4 --importance importance"} {
		report := packLine(t, "in -o out "+flags)
		var twins []string
		for _, row := range report.Tensors {
			twins = append(twins, row.SameAs)
		}
		require.Equal(t, []string{"", "", "", "embed", "", "ids"}, twins)
		require.Len(t, openInput(t, "out").Arrays(), 4)
		require.Contains(t, condenseLine(t, "inspect out").succeeds(t), "same as embed")
		condenseLine(t, "unpack out -o restored").succeeds(t)
		require.Equal(t, valuesOf(t, "restored", "embed"), valuesOf(t, "restored", "head"))
		require.Len(t, valuesOf(t, "restored", "more ids"), 5000)
		isExact := slices.Equal(valuesOf(t, "in", "head"), valuesOf(t, "restored", "head"))
		require.Equal(t, flags == "--keep head", isExact)
		if strings.Contains(flags, "importance") {
			require.Greater(t, report.Tensors[0].Bits, report.Tensors[1].Bits+2)
		}
	}
}

func TestScalesOfACopiedTensorAreCopied(t *testing.T) {
	t.Chdir(t.TempDir())
	want := map[string]string{
		"up.weight_scale_inv": "belongs to up.weight", "up.weight_zero_point": "belongs to up.weight",
		"gptq.scales": "belongs to gptq.qweight", "mlx.biases": "belongs to mlx.weight",
		"bnb.weight.absmax": "belongs to bnb.weight", "kept.weight_scale": "belongs to kept.weight",
		"up.lora": "", "other.weight": "", "other.weight_scale": "", "upscale.weight": "",
	}
	tensors := []modelTensor{floatTensor("kept.weight", dtype.Float32, nil, 64, 64)}
	for _, name := range []string{"up.weight", "gptq.qweight", "mlx.weight", "bnb.weight"} {
		tensors = append(tensors, rawTensor(name, "F8_E4M3", make([]byte, 64), 8, 8))
	}
	for name := range want {
		tensors = append(tensors, floatTensor(name, dtype.Float32, times(float32(len(tensors))), 64, 64))
	}
	saveModel(t, "in", nil, tensors...)
	rows := rowsByName(packLine(t, "in -o out --keep kept.weight"))
	for name, reason := range want {
		require.Equal(t, reason, rows[name].Copied, name)
	}
}

func TestThePackFaults(t *testing.T) {
	faults := filepath.Join(shareddata.Path(t, "weights"), "../../faults/pack")
	faults, err := filepath.Abs(faults)
	require.NoError(t, err)
	t.Chdir(t.TempDir())
	require.NoError(t, os.Symlink(faults, "f"))
	pack := func(name, flags string) map[string]files.TensorReport {
		return rowsByName(packLine(t, "f/"+name+".safetensors -o out "+flags))
	}
	require.NotEmpty(t, pack("fp8-scales", "")["up.weight_scale_inv"].Copied)
	require.Equal(t, "embed", pack("tied", "--budget 3")["lm_head"].SameAs)
	two := pack("two", "--budget 4.2 --importance f/two-importance.safetensors")
	require.Greater(t, two["a"].Bits, two["b"].Bits+2)
	require.Equal(t, 4, pack("experts", "--importance f/experts-importance.safetensors")["experts"].Bits)
	require.Contains(t, condenseLine(t, "pack f/unlisted-shard -o out").stderr, "model-head.safetensors")
	require.Contains(t, condenseLine(t, "pack f/depthwise.safetensors -o out --one-table").stderr, "than zeros")
	for _, bits := range []string{"2", "3", "4"} {
		require.LessOrEqual(t, pack("depthwise", "--bits "+bits)["dw.weight"].WorstRowError, 1.0)
		pack("outlier", "--bits "+bits)
		condenseLine(t, "unpack out -o restored").succeeds(t)
		x, y := valuesOf(t, "f/outlier.safetensors", "w"), valuesOf(t, "restored", "w")
		at := slices.Index(x, max(slices.Max(x), -slices.Min(x))) &^ 31
		for i := at; i < at+32; i++ {
			require.LessOrEqual(t, math.Abs(y[i]-x[i]), math.Abs(x[i]))
		}
	}
}

// layerOf returns a calibration's tensors for float32 weights, whose inputs are alike and independent.
func layerOf(name string, weights modelTensor, variance float32, weigh func(row int) float32) []modelTensor {
	rows, columns := weights.Shape[0], weights.Shape[1]
	return []modelTensor{
		floatTensor(name+":moments", dtype.Float32, func(i int, _ float32) float32 {
			return variance * float32(1-min(i%int(columns+1), 1))
		}, columns, columns),
		floatTensor(name+":sensitivity", dtype.Float32, func(i int, _ float32) float32 { return weigh(i) }, rows),
		floatTensor(name+":probes", dtype.Float32, func(i int, _ float32) float32 {
			return math.Float32frombits(binary.LittleEndian.Uint32(weights.data[int64(i)*rows*columns/8*4:]))
		}, 8),
	}
}

func saveCalibration(t *testing.T, path string, layers ...[]modelTensor) {
	var listed []string
	for _, layer := range layers {
		listed = append(listed, fmt.Sprintf(`{"name":%q}`, strings.TrimSuffix(layer[0].Name, ":moments")))
	}
	metadata := map[string]string{"condense.calibration": "1", "condense.layers": "[" + strings.Join(listed, ",") + "]"}
	saveModel(t, path, metadata, slices.Concat(layers...)...)
}

func TestCalibratedPacking(t *testing.T) {
	t.Chdir(t.TempDir())
	a := floatTensor("h.a", dtype.Float32, nil, 64, 32)
	b := floatTensor("h.b", dtype.Float32, times(2), 64, 32)
	idle := floatTensor("h.idle", dtype.Float32, times(3), 64, 32)
	saveModel(t, "in", nil, a, b, idle, floatTensor("conv", dtype.Float32, nil, 64, 8, 4))
	one := func(int) float32 { return 1 }
	saveCalibration(t, "good", layerOf("model.h.a", a, 1e4, one), layerOf("h.b", b, 1, one),
		layerOf("h.idle", idle, 0, one), layerOf("new.head", a, 1, one))

	run := condenseLine(t, "pack in -o out --calibration good --budget 4 --json")
	require.Regexp(t, `no tensor for its layers "new.head"\n.*saw no input.*"h.idle"\n.*no layer for them: "conv"\n$`,
		run.stderr)
	run.stderr = ""
	report := parseJSON[files.PackReport](t, run)
	rows := rowsByName(report)
	require.LessOrEqual(t, report.BitsPerWeight, 4.0)
	require.True(t, rows["h.a"].Calibrated && rows["h.b"].Calibrated && !rows["h.idle"].Calibrated)
	require.Greater(t, rows["h.a"].Bits, rows["h.b"].Bits+2)
	require.Greater(t, rows["conv"].Bits, rows["h.b"].Bits)

	// By its squared error alone, b would drop to 1 bit, which ruins real models.
	saveModel(t, "pair", nil, a, b)
	saveCalibration(t, "unequal", layerOf("h.a", a, 32, one), layerOf("h.b", b, 1, one))
	require.Equal(t, 2, packLine(t, "pair -o out --calibration unequal --budget 2.6").Tensors[1].Bits)

	saveCalibration(t, "names", layerOf("other", a, 1, one))
	saveCalibration(t, "shapes", layerOf("h.a", floatTensor("", dtype.Float32, nil, 32, 64), 1, one))
	saveCalibration(t, "weights", layerOf("h.a", b, 1, one))
	saveCalibration(t, "nan", layerOf("h.a", a, 1, func(int) float32 { return -1 }))
	saveCalibration(t, "partial", layerOf("h.a", a, 1, one)[:2])
	before := contentOf(t, "out")
	for file, want := range map[string]string{
		"names": "for another model", "shapes": "has shape [32 64]", "weights": "had other weights",
		"nan": `layer "h.a": the sensitivity of output 0`, "partial": "is missing", "in": "not a calibration file",
	} {
		condenseLine(t, "pack in -o out --calibration "+file).fails(t, file+": ", want)
	}
	condenseLine(t, "pack in -o good --calibration good").fails(t, "overwrite")
	condenseLine(t, "pack in -o out --calibration good --threads -1").fails(t, "--threads")
	require.Equal(t, before, contentOf(t, "out"))
}

func TestABudgetCutsAVocabularyIntoBands(t *testing.T) {
	if testing.Short() {
		t.Skip("needs a large tensor")
	}
	t.Chdir(t.TempDir())
	embed := floatTensor("embed", dtype.Float32, nil, 1<<16, 64)
	saveModel(t, "in", nil, embed)
	firstEighth := func(row int) float32 { return float32(100 - 99*min(row>>13, 1)) }
	saveCalibration(t, "c", layerOf("embed", embed, 1, firstEighth))
	report := packLine(t, "in -o out --calibration c --budget 3.5")
	row := report.Tensors[0]
	require.LessOrEqual(t, report.BitsPerWeight, 3.5)
	require.Len(t, row.Bands, 2)
	require.Equal(t, 1<<13, row.Bands[0].Rows)
	require.Greater(t, row.Bands[0].Bits, row.Bands[1].Bits)
	require.GreaterOrEqual(t, row.WorstRow, 1<<13)

	condenseLine(t, "unpack out -o restored").succeeds(t)
	var miss, total float64
	restored := valuesOf(t, "restored", "embed")
	for i, v := range valuesOf(t, "in", "embed") {
		miss, total = miss+(v-restored[i])*(v-restored[i]), total+v*v
	}
	require.InEpsilon(t, miss/total, row.Error, 1e-9)
}

// Its tensors' errors differ widely, and tempt a budget to rob the filter bank, which ruins its decisions.
func TestABudgetPacksSileroAsEqualBitsDo(t *testing.T) {
	model, err := filepath.Abs(shareddata.Path(t, "weights", "silero_vad_16k.safetensors"))
	require.NoError(t, err)
	t.Chdir(t.TempDir())
	require.NoError(t, os.Symlink(model, "in"))
	require.Equal(t, packLine(t, "in -o out --bits 3 --block 64"), packLine(t, "in -o out --budget 3.26"))
}
