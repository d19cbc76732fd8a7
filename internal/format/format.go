// Package format is the table of file formats: how each is told from its first bytes, what its
// files are called, and how its arrays are read and written. A new format is one leaf and one row.
package format

import (
	"errors"
	"io"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/condense-go/condense/internal/compressed"
	"github.com/condense-go/condense/internal/npy"
	"github.com/condense-go/condense/internal/remedy"
	"github.com/condense-go/condense/internal/safetensors"
)

// Format is a row of the table.
type Format struct {
	// Name is what packed files and JSON call the format.
	Name        string
	Description string
	// Extensions suit the format. If it can be written, the first one asks for it.
	Extensions []string

	// Named is set if its arrays have names, and HasMetadata if a file has text beside them.
	Named, HasMetadata bool
	// Read and Write are nil unless one file holds binary arrays.
	Read  func(r io.ReaderAt, size int64) (Contents, error)
	Write func(w io.Writer, tensors []Tensor, metadata map[string]string) error
	// Refusal says why a file that is often taken for one of arrays is none.
	Refusal error
	// Codec is nil unless the format is one of compression.
	Codec *compressed.Codec

	matches func(head string) bool
}

// HeadSize is how much of a file [Sniff] needs.
const HeadSize = 256

// ModelMagic starts every model file. Its first byte is not text, and its last two do not
// survive a change of line ends.
const ModelMagic = "\x89CNDM\x1a\r\n"

// The causes of refusal that callers may look for.
var (
	ErrModel    = errors.New("is a trained model, not an array")
	errWorkbook = errors.New("is a spreadsheet's workbook; save the sheet as CSV UTF-8, or as .xlsx")
)

// The formats that other packages name.
var (
	NPY = &Format{
		Name: "npy", Description: "a .npy file", Extensions: []string{"npy"},
		matches: npy.Starts, Read: readNPY, Write: writeNPY,
	}
	Safetensors = &Format{
		Name: "safetensors", Description: "a .safetensors file", Extensions: []string{"safetensors"},
		Named: true, HasMetadata: true,
		matches: safetensors.Starts, Read: readSafetensors, Write: writeSafetensors,
	}
	NPZ = &Format{
		Name: "npz", Description: "a .npz file", Extensions: []string{"npz", "zip"}, Named: true,
		matches: startsWith("PK\x03\x04", "PK\x05\x06"), Read: readNPZ, Write: writeNPZ,
	}
	// Sharded is the JSON index of several Safetensors files.
	Sharded = &Format{
		Name: "sharded", Description: "a folder of .safetensors shards", Named: true, HasMetadata: true,
		matches: regexp.MustCompile(`^\s*\{\s*"`).MatchString,
	}
	// Model is known by the letters of its magic, so that a damaged one is named as such.
	Model = &Format{
		Name: "model", Description: "a condense model",
		matches: startsWith(ModelMagic[:5]), Refusal: remedy.UseAsModel.Mark(ErrModel),
	}
	// A fit reads these four. XLSX is a zip archive, so it is told from NPZ only when that is read.
	XLSX = &Format{
		Name: "xlsx", Description: "an .xlsx workbook", Extensions: []string{"xlsx", "xlsm"},
		Refusal: errors.New("is a spreadsheet's workbook, and holds no arrays"),
	}
	Parquet = &Format{
		Name: "parquet", Description: "a Parquet file", Extensions: []string{"parquet", "pq"},
		matches: startsParquet,
		Refusal: errors.New("is a Parquet table, and holds no arrays"),
	}
	Gzip = &Format{
		Name: "gzip", Extensions: []string{"gz", "tgz"}, Codec: compressed.Gzip, matches: startsWith("\x1f\x8b"),
		Refusal: errors.New("is compressed with gzip; decompress it, or pipe it through zcat"),
	}
	Zstd = &Format{
		Name: "zstd", Extensions: []string{"zst", "zstd"}, Codec: compressed.Zstd,
		matches: startsWith("\x28\xb5\x2f\xfd", "\x50\x2a\x4d\x18"), // a frame, or pzstd's note before one
		Refusal: errors.New("is compressed with zstd; decompress it, or pipe it through zstdcat"),
	}
	// Text is any file that no other row matches. CSV, TSV and ARPA are how it is written.
	Text = &Format{Name: "text"}
	CSV  = &Format{Description: "CSV text", Extensions: []string{"csv", "txt"}}
	TSV  = &Format{Description: "tab-separated text", Extensions: []string{"tsv", "tab", "txt"}}
	ARPA = &Format{Description: "an ARPA file", Extensions: []string{"arpa", "txt"}}
)

// table is in the order of sniffing.
var table = []*Format{
	NPY, Safetensors, NPZ, Sharded, Model, XLSX, Parquet, Gzip, Zstd, CSV, TSV, ARPA,
	refused("version https://git-lfs", "is a Git LFS pointer, not the data; fetch that with git lfs pull"),
	refused("\x89HDF", "HDF5 is not supported; save the array as .npy or .safetensors", "h5", "hdf5"),
	refused("\xd0\xcf\x11\xe0", errWorkbook.Error(), "xls"),
	refused("GGUF", "GGUF is not supported; use the model's .safetensors file", "gguf"),
	// These are known only by name. Extensions that name no format, such as .bin, are left out.
	{Extensions: strings.Fields(`
		ggml pt pth ckpt onnx tflite pb keras mlmodel pkl pickle joblib msgpack ftz vec crfsuite mat
		ods feather arrow orc avro sqlite db rds rdata dta sav nc
		json jsonl ndjson geojson xml yaml yml toml html htm md conllu
		png jpg jpeg gif tif tiff webp svg pdf eps bz2 xz lz4 7z tar`)},
}

func refused(magic, why string, extensions ...string) *Format {
	return &Format{Name: "other", Extensions: extensions, Refusal: errors.New(why), matches: startsWith(magic)}
}

// startsParquet tells the magic from a text that starts with those letters, by the Thrift bytes that follow.
func startsParquet(head string) bool {
	isBinary := func(r rune) bool { return r < ' ' && !strings.ContainsRune("\t\r\n", r) }
	return strings.HasPrefix(head, "PAR1") && strings.ContainsFunc(head, isBinary)
}

func startsWith(magics ...string) func(string) bool {
	return func(head string) bool {
		return slices.ContainsFunc(magics, func(magic string) bool { return strings.HasPrefix(head, magic) })
	}
}

func find(is func(*Format) bool) *Format {
	if at := slices.IndexFunc(table, is); at >= 0 {
		return table[at]
	}
	return nil
}

// Sniff tells a file's format from its first [HeadSize] bytes.
func Sniff(head string) *Format {
	if f := find(func(f *Format) bool { return f.matches != nil && f.matches(head) }); f != nil {
		return f
	}
	return Text
}

// OfArrays returns the format of binary arrays that has this name, or nil.
func OfArrays(name string) *Format {
	return find(func(f *Format) bool { return f.Name == name && (f.Write != nil || f == Sharded) })
}

// Extension returns that of a path, in lower case and without its dot.
func Extension(path string) string {
	return strings.ToLower(strings.TrimPrefix(filepath.Ext(path), "."))
}

// AskedBy returns the format of arrays that a path's extension asks for, or nil.
func AskedBy(path string) *Format {
	return find(func(f *Format) bool { return f.Write != nil && f.Extensions[0] == Extension(path) })
}

// WithExtension returns the first format that an extension suits, or nil.
func WithExtension(extension string) *Format {
	return find(func(f *Format) bool { return slices.Contains(f.Extensions, extension) })
}

// IsMisnamed reports whether a path's extension names another format than f.
func (f *Format) IsMisnamed(path string) bool {
	suits := func(f *Format) bool { return slices.Contains(f.Extensions, Extension(path)) }
	return !suits(f) && find(suits) != nil
}
