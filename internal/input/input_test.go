package input

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/condense-go/condense/internal/numbers"
	"github.com/condense-go/condense/internal/remedy"
)

func everyFormat(t testing.TB) map[string]string {
	stored := []float32{1.5, -2, 3}
	npy := npyFile(t, ">f4", "False", "3,", stored)
	return map[string]string{
		"npy":         npy,
		"npz":         npzFile(t, "w", npy),
		"safetensors": safetensorsFile(t, tensor{"w", "F32", "3", stored}),
		"text":        "1.5\n-2\n3\n",
	}
}

func TestFormatsAreToldByContentAndReadTwice(t *testing.T) {
	for format, content := range everyFormat(t) {
		t.Run(format, func(t *testing.T) {
			files := []*File{open(t, writeFile(t, t.TempDir(), "data.bin", content), nil), openContent(t, content)}
			if runtime.GOOS == "linux" {
				r, w, err := os.Pipe()
				require.NoError(t, err)
				_, err = w.WriteString(content)
				require.NoError(t, err)
				require.NoError(t, w.Close())
				files = append(files, open(t, "-", r))
				require.NoError(t, r.Close())
			}
			for _, f := range slices.Repeat(files, 2) {
				assert.Equal(t, []float64{1.5, -2, 3}, values(t, choose(t, f, "")))
			}
		})
	}
}

func TestRedirectedStdinIsReadFromWhereItStands(t *testing.T) {
	stdin, err := os.Open(writeFile(t, t.TempDir(), "x", "1\n2\n"))
	require.NoError(t, err)
	_, err = stdin.Seek(2, io.SeekStart)
	require.NoError(t, err)
	assert.Equal(t, []float64{2}, values(t, choose(t, open(t, "-", stdin), "")))
	assert.NoError(t, stdin.Close())
}

func TestALongStreamLeavesNoTemporaryFile(t *testing.T) {
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	want := make([]float64, maxInMemory/8+5)
	for i := range want {
		want[i] = float64(i)
	}
	f := openContent(t, npyFile(t, "<f8", "False", fmt.Sprint(len(want), ","), want))
	got := make([]float64, len(want)+1)
	r := start(t, choose(t, f, ""))
	n, err := r.ReadFloat64(got)
	require.NoError(t, err)
	assert.True(t, slices.Equal(want, got[:n]))
	_, err = r.ReadFloat64(got)
	assert.Equal(t, io.EOF, err)

	require.NoError(t, f.Close())
	left, err := os.ReadDir(temp)
	require.NoError(t, err)
	assert.Empty(t, left)
}

func TestSelect(t *testing.T) {
	var tensors []tensor
	for i := range 30 {
		tensors = append(tensors, tensor{fmt.Sprint("layer", i), "U8", "", uint8(i)})
	}
	model := openContent(t, safetensorsFile(t, tensors...))
	assert.Equal(t, []float64{7}, values(t, choose(t, model, "layer7")))

	_, err := model.Select("")
	assert.Regexp(t, `^stdin: holds 30 tensors; choose a tensor: "layer0", .* "layer19" and 10 more$`,
		remedy.Spell(err))
	_, err = model.Select("r29")
	assert.Contains(t, remedy.Spell(err), `has no tensor "r29"; choose a tensor: "layer29", "layer0"`)
	_, err = openContent(t, "1").Select("w")
	assert.Contains(t, remedy.Spell(err), remedy.OmitTensor)
	_, err = openContent(t, safetensorsFile(t)).Select("")
	assert.EqualError(t, err, "stdin: holds no tensors")
}

func TestOneArraysTroubleSparesTheOthers(t *testing.T) {
	f := openContent(t, safetensorsFile(t,
		tensor{"fp8", "F8_E5M2", "1", uint8(0)},
		tensor{"ids", "I64", "3", []int64{1, 2, 1<<53 + 1}},
		tensor{"half", "F16", "2", []uint16{0x3c00, 0xc000}},
	))
	_, err := choose(t, f, "fp8").Open()
	assert.ErrorContains(t, err, `stdin: tensor "fp8": FP8 values (type "F8_E5M2") are not supported`)

	ids := choose(t, f, "ids")
	got, err := readAll(start(t, ids).ReadFloat64, 2)
	assert.Equal(t, []float64{1, 2}, got)
	assert.ErrorContains(t, err, `stdin: tensor "ids", index 2: float64 would round the integer 9007199254740993`)
	_, err = start(t, ids).ReadFloat32(nil)
	assert.ErrorContains(t, err, "float32 cannot hold")
	_, err = start(t, ids).ReadBits16(nil)
	assert.ErrorContains(t, err, "not a 16-bit float")

	half := choose(t, f, "half")
	narrow, err := readAll(start(t, half).ReadFloat32, 8)
	require.NoError(t, err)
	assert.Equal(t, []float32{1, -2}, narrow)
	bits, err := readAll(start(t, half).ReadBits16, 8)
	require.NoError(t, err)
	assert.Equal(t, []uint16{0x3c00, 0xc000}, bits)
}

func TestFortranOrder(t *testing.T) {
	// Each value is its own row-major index.
	stored := []int16{0, 6, 2, 8, 4, 10, 1, 7, 3, 9, 5, 11}
	a := choose(t, openContent(t, npyFile(t, ">i2", "True", "2, 3, 1, 2", stored)), "")
	assert.Equal(t, []float64{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11}, values(t, a))
	assert.Equal(t, "stdin: index 1", start(t, a).Locate(1))

	r, err := a.OpenStored()
	require.NoError(t, err)
	got, err := readAll(r.ReadFloat64, 5)
	require.NoError(t, err)
	for i, v := range stored {
		assert.Equal(t, float64(v), got[i])
		assert.Equal(t, fmt.Sprint("stdin: index ", v), r.Locate(int64(i)))
	}
}

func TestTextHasLinesAndHeadings(t *testing.T) {
	a := choose(t, openContent(t, "rate\n\n"+strings.Repeat("1\n", 2000)+"\nnan\noops"), "")
	assert.Equal(t, int64(-1), a.Len())
	assert.Equal(t, []numbers.Heading{{Line: 1, Text: "rate"}}, a.Headings)
	assert.Equal(t, "stdin: line 3", a.Locate(0))
	assert.Equal(t, "stdin: line 2004", a.Locate(2000))
	assert.Equal(t, "stdin: index 5000", a.Locate(5000))
	_, err := readAll(start(t, a).ReadFloat64, 100)
	assert.EqualError(t, err, `stdin: line 2005: "oops" is not a number`)
}

func TestADamagedArchiveFailsOnTheLastValue(t *testing.T) {
	content := npzFile(t, "w", npyFile(t, "|u1", "False", "4,", []byte("data")))
	a := choose(t, openContent(t, strings.Replace(content, "data", "date", 1)), "w")
	_, err := start(t, a).ReadFloat64(make([]float64, 4))
	assert.ErrorContains(t, err, `stdin: tensor "w": reading the data: zip: checksum error`)
}

func TestAFileThatShrinksIsNotAShortArray(t *testing.T) {
	content := everyFormat(t)["npy"]
	path := writeFile(t, t.TempDir(), "x.npy", content)
	a := choose(t, open(t, path, nil), "")
	require.NoError(t, os.Truncate(path, int64(len(content)-12)))
	_, err := readAll(start(t, a).ReadFloat64, 8)
	assert.ErrorContains(t, err, path+": truncated")
}

func TestOpenRefuses(t *testing.T) {
	formats := everyFormat(t)
	for format, shortest := range map[string]int{"npy": 1, "npz": 4, "safetensors": 8} {
		for size := shortest; size < len(formats[format]); size++ {
			_, err := Open("-", strings.NewReader(formats[format][:size]))
			assert.ErrorContains(t, err, "stdin: truncated", "%s of %d bytes", format, size)
		}
	}
	for content, want := range map[string]string{
		strings.Repeat("\xff", 8) + `{"w":{}}`:       "header claims",
		"version https://git-lfs.github.com/spec/v1": "Git LFS pointer",
		"\x1f\x8b\x08":       "gzip",
		"\x80\x04\x95":       "not text",
		`{"weight_map": {}}`: "by its path",
	} {
		_, err := Open("-", strings.NewReader(content))
		assert.ErrorContains(t, err, want)
	}
	dir := t.TempDir()
	_, err := Open(dir, nil)
	assert.ErrorContains(t, err, dir+": is a folder")
	_, err = Open(filepath.Join(dir, "absent"), nil)
	assert.ErrorIs(t, err, os.ErrNotExist)
}

func TestShards(t *testing.T) {
	dir := t.TempDir()
	writeFile(t, dir, "one", safetensorsFile(t, tensor{"a", "U8", "", uint8(1)}, tensor{"b", "U8", "", uint8(9)}))
	writeFile(t, dir, "two", safetensorsFile(t, tensor{"b", "U8", "", uint8(2)}))
	index := func(entries string) string { return writeFile(t, dir, "index.json", `{"weight_map":{`+entries+`}}`) }

	for entries, want := range map[string]string{
		`"a":"../one"`:        "leads outside",
		`"a":"three"`:         `index.json: shard "three": `,
		`"a":"."`:             "not a regular file",
		`"a":"two"`:           `tensor "a" is not in its shard "two"`,
		`"a":"one","c":"two"`: "in several shards",
	} {
		_, err := Open(index(entries), nil)
		assert.ErrorContains(t, err, want)
	}

	f := open(t, index(`"a":"one","b":"two"`), nil)
	assert.Len(t, f.Arrays(), 2)
	assert.Equal(t, []float64{1}, values(t, choose(t, f, "a")))
	assert.Equal(t, []float64{2}, values(t, choose(t, f, "b")))
}

func FuzzOpen(f *testing.F) {
	for _, content := range everyFormat(f) {
		f.Add(content)
	}
	f.Add(npyFile(f, "<i8", "True", "2, 2", []int64{1, 2, 3, 1<<53 + 1}))
	f.Fuzz(func(t *testing.T, content string) {
		file, err := Open("-", strings.NewReader(content))
		if err != nil {
			require.Regexp(t, "^stdin: ", err)
			return
		}
		for _, a := range file.Arrays() {
			if r, err := a.Open(); err == nil {
				if got, err := readAll(r.ReadFloat64, 7); err == nil && a.Len() >= 0 {
					require.Len(t, got, int(a.Len()))
				}
			}
		}
		require.NoError(t, file.Close())
	})
}
