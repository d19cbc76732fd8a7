package packed

import (
	"bytes"
	"fmt"
	"hash/crc32"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/condense-go/condense/internal/dtype"
	"github.com/condense-go/condense/internal/packfile"
)

var versionOne = filepath.Join("testdata", "v1.safetensors")

const versionTwo = "testdata/v2.safetensors"

func readFile(t testing.TB, path string) []byte {
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return data
}

func saved(t testing.TB, tensors map[string]*Tensor) []byte {
	var out bytes.Buffer
	require.NoError(t, Save(&out, tensors))
	return out.Bytes()
}

func smallTensor(t testing.TB, opts ...Option) *Tensor {
	tensor, _, err := Pack(normal(1, 45), []int{5, 9}, 3, opts...)
	require.NoError(t, err)
	return tensor
}

// The checksums are of the float32 bytes that the numpy decoder in
// docs/packed-format.md gives.
func summaryOf(t *testing.T, path string) map[string]string {
	file, err := Open(path)
	require.NoError(t, err)
	got := map[string]string{}
	for _, name := range file.Names() {
		tensor, err := file.Tensor(name)
		require.NoError(t, err)
		values := decoded(t, tensor)
		data := make([]byte, 4*len(values))
		dtype.Float32.EncodeFloat32(data, values)
		got[name] = fmt.Sprintf("%v %d %08x", tensor.Shape(), tensor.Bits(), crc32.ChecksumIEEE(data))
	}
	return got
}

func TestVersionTwoStillOpens(t *testing.T) {
	require.Equal(t, map[string]string{
		"built-in": "[14 150] 4 ea8aff16",
		"heavy":    "[3000] 2 11f177b9",
		"own":      "[10 64] 3 9a3afb95",
		"stack":    "[18 3 11] 6 ed6d32cb",
		"twin":     "[14 150] 4 ea8aff16",
	}, summaryOf(t, versionTwo))
}

func TestVersionOneStillOpens(t *testing.T) {
	require.Equal(t, map[string]string{
		"bias":    "[3] 0 70a603e1",
		"blocks":  "[155 101] 2 209fdce8",
		"nibbles": "[3 5 21] 4 7cb5d1c5",
		"offset":  "[7 10] 1 3b6c95d0",
		"rows":    "[5 43] 3 be246a4b",
		"wide":    "[150] 5 5039bc96",
	}, summaryOf(t, versionOne))
}

func TestSaveKeepsEverything(t *testing.T) {
	file, err := Open(versionOne)
	require.NoError(t, err)
	tensors := map[string]*Tensor{"": smallTensor(t), `"condense.crc32":"`: smallTensor(t, WithOneTable())}
	for _, name := range file.Names() {
		tensors[name], err = file.Tensor(name)
		require.NoError(t, err)
	}
	again, err := OpenBytes(saved(t, tensors))
	require.NoError(t, err)
	require.Len(t, again.Names(), len(tensors))
	for name, want := range tensors {
		got, err := again.Tensor(name)
		require.NoError(t, err)
		require.Equal(t, want, got)
	}
	_, err = again.Tensor("absent")
	require.ErrorContains(t, err, `no tensor "absent"`)

	empty, err := OpenBytes(saved(t, nil))
	require.NoError(t, err)
	require.Empty(t, empty.Names())
	require.ErrorContains(t, Save(&bytes.Buffer{}, map[string]*Tensor{"a": {}}), "never set")
	require.ErrorContains(t, Save(&bytes.Buffer{}, map[string]*Tensor{"__metadata__": smallTensor(t)}), "rename it")
}

func TestCopiedTensors(t *testing.T) {
	parse := func(spelling string, shape []int64, words ...uint64) (*Tensor, error) {
		var data []byte
		for _, word := range words {
			data = le.AppendUint64(data, word)
		}
		return parseEntry(&packfile.Tensor{Form: packfile.Plain, DType: spelling, Shape: shape}, data)
	}
	matrix, err := parse("I64", []int64{2, 2}, 1, 2, 3, 4)
	require.NoError(t, err)
	products := make([]float32, 2)
	require.NoError(t, matrix.MulVec(products, []float32{10, 1}))
	require.Equal(t, []float32{12, 34}, products)
	require.InDelta(t, 32, matrix.BitsPerWeight(), 0)
	_, err = matrix.MarshalBinary()
	require.ErrorContains(t, err, "not packed")

	scalar, err := parse("F64", nil, math.Float64bits(0.1))
	require.NoError(t, err)
	require.Equal(t, []float32{0.1}, decoded(t, scalar))
	empty, err := parse("F32", []int64{2, 0})
	require.NoError(t, err)
	require.NoError(t, empty.MulVec(products, nil))
	require.Equal(t, []float32{0, 0}, products)

	_, err = parse("I64", nil, 1<<24+1)
	require.ErrorContains(t, err, "float32 cannot hold")
	_, err = parse("F64", nil, math.Float64bits(1e300))
	require.ErrorContains(t, err, "float32 cannot hold")
	_, err = parse("F8_E4M3", []int64{8}, 0)
	require.ErrorContains(t, err, "FP8")
}

func TestEveryDamageIsRefused(t *testing.T) {
	data := saved(t, map[string]*Tensor{"w": smallTensor(t)})
	stride := 1
	if testing.Short() {
		stride = 13
	}
	for bit := 0; bit < 8*len(data); bit += stride {
		damaged := slices.Clone(data)
		damaged[bit/8] ^= 1 << (bit % 8)
		_, err := OpenBytes(damaged)
		require.Error(t, err, "bit %d", bit)
		_, err = OpenBytes(data[:bit/8])
		require.ErrorContains(t, err, "truncated")
	}
	data[len(data)-9]++
	_, err := OpenBytes(data)
	require.ErrorContains(t, err, `tensor "w" does not match its checksum`)
	_, err = OpenBytes(bytes.Replace(data, []byte(`version":"2"`), []byte(`version":"3"`), 1))
	require.ErrorContains(t, err, "version 3")
	_, err = OpenBytes([]byte("\x02\x00\x00\x00\x00\x00\x00\x00{}"))
	require.ErrorContains(t, err, "not a packed file")
}

func TestUnmarshalNamesTheFault(t *testing.T) {
	file, err := Open(versionOne)
	require.NoError(t, err)
	blocks, err := file.Tensor("blocks")
	require.NoError(t, err)
	const shapeAt = 20
	for want, damage := range map[string]func(data []byte){
		"version 3":       func(data []byte) { data[0] = 3 },
		"codes of 9 bits": func(data []byte) { data[1] = 9 },
		"blocks of 33":    func(data []byte) { data[4] = 33 },
		"calls for":       func(data []byte) { data[shapeAt]++ },
		"not all finite":  func(data []byte) { data[shapeAt+9] = 0x7c },
		"table 3 of 3":    func(data []byte) { data[shapeAt+8+3*4*2] |= 3 },
	} {
		data, err := blocks.MarshalBinary()
		require.NoError(t, err)
		require.NoError(t, new(Tensor).UnmarshalBinary(data))
		damage(data)
		require.ErrorContains(t, new(Tensor).UnmarshalBinary(data), want)
		_, err = OpenTensor(data)
		require.ErrorContains(t, err, want)
	}
}

func TestOpenTensorUsesItsDataInPlace(t *testing.T) {
	file, err := Open(versionOne)
	require.NoError(t, err)
	blocks, err := file.Tensor("blocks")
	require.NoError(t, err)
	data, err := blocks.MarshalBinary()
	require.NoError(t, err)
	opened, err := OpenTensor(data)
	require.NoError(t, err)
	var copied Tensor
	require.NoError(t, copied.UnmarshalBinary(data))
	require.Equal(t, decoded(t, blocks), decoded(t, opened))

	clear(data[len(data)/2:])
	require.NotEqual(t, decoded(t, blocks), decoded(t, opened))
	require.Equal(t, decoded(t, blocks), decoded(t, &copied))
}

// use decodes and multiplies a tensor that was accepted.
func use(t *testing.T, tensor *Tensor) {
	rows, columns := tensor.Dims()
	if max(rows, columns) > 1<<20 { // an empty tensor can claim any other dimension
		return
	}
	for _, v := range decoded(t, tensor) {
		if tensor.Bits() > 0 && magnitudeBits(v) > greatestBits {
			t.Fatalf("decoded %g", v)
		}
	}
	require.NoError(t, tensor.MulVec(make([]float32, rows), make([]float32, columns)))
}

func FuzzUnmarshalBinary(f *testing.F) {
	for _, layout := range layouts {
		f.Add(smallTensor(f, layout).data)
	}
	stack, _ := smallStack(f)
	f.Add(stack.data)
	f.Fuzz(func(t *testing.T, data []byte) {
		if tensor := new(Tensor); tensor.UnmarshalBinary(data) == nil {
			use(t, tensor)
		}
	})
}

func FuzzOpenBytes(f *testing.F) {
	f.Add(readFile(f, versionOne))
	f.Add(readFile(f, versionTwo))
	f.Add(saved(f, map[string]*Tensor{"w": smallTensor(f)}))
	f.Fuzz(func(t *testing.T, data []byte) {
		file, err := OpenBytes(data)
		if err != nil {
			return
		}
		for _, name := range file.Names() {
			if tensor, err := file.Tensor(name); err == nil {
				use(t, tensor)
			}
		}
	})
}
