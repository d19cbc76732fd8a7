package input

import (
	"archive/zip"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/condense-go/condense/internal/dtype"
	"github.com/condense-go/condense/internal/npy"
	"github.com/condense-go/condense/internal/numbers"
	"github.com/condense-go/condense/internal/packfile"
	"github.com/condense-go/condense/internal/safetensors"
)

const (
	headSize          = 256
	saveWorkbookAsCSV = "is a spreadsheet's workbook; save the sheet as CSV UTF-8"
)

var jsonObjectStart = regexp.MustCompile(`^\s*\{\s*"`)

// foreignFormats are files that are often taken for supported ones.
var foreignFormats = []struct{ magic, message string }{
	{"version https://git-lfs", "is a Git LFS pointer, not the data; fetch that with git lfs pull"},
	{"\x1f\x8b", "is compressed with gzip; decompress it, or pipe it through zcat"},
	{"\x89HDF", "HDF5 is not supported; save the array as .npy or .safetensors"},
	{"\x89CNDM", "is a trained model, not an array; give it to predict, eval or inspect, as a file or as -"},
	{"\xd0\xcf\x11\xe0", saveWorkbookAsCSV},
	{"GGUF", "GGUF is not supported; use the model's .safetensors file"},
}

// load lists the arrays in src.
func (f *File) load(src *source) error {
	start, err := io.ReadAll(io.LimitReader(src.fromStart(), headSize))
	if err != nil {
		return withoutPath(err)
	}
	head := string(start)
	switch {
	case head != "" && strings.HasPrefix(npy.Magic, head[:min(len(head), len(npy.Magic))]):
		return f.loadNPY(src)
	case looksLikeSafetensors(head):
		return f.loadSafetensors(src)
	case strings.HasPrefix(head, "PK\x03\x04"), strings.HasPrefix(head, "PK\x05\x06"):
		return f.loadNPZ(src)
	case jsonObjectStart.MatchString(head):
		return f.loadShards(src)
	}
	for _, format := range foreignFormats {
		if strings.HasPrefix(head, format.magic) {
			return errors.New(format.message)
		}
	}
	f.loadText(src)
	return nil
}

// looksLikeSafetensors reports whether head is a binary length of 8 bytes and
// the start of a JSON object. The format has no magic number.
func looksLikeSafetensors(head string) bool {
	if len(head) < 8 {
		return false
	}
	length, header := head[:8], strings.TrimLeft(head[8:], " \t\r\n")
	if length[4:] == "\x00\x00\x00\x00" {
		return header == "" || header[0] == '{'
	}
	absurdLength := strings.Contains(length, "\x00") || !utf8.ValidString(length)
	return absurdLength && (strings.HasPrefix(header, `{"`) || strings.HasPrefix(header, "{}"))
}

func (f *File) loadNPY(src *source) error {
	f.origin.Format = packfile.NPY
	array, err := npy.Open(src, src.Size())
	if err == nil {
		f.addNumpy(array)
	}
	return err
}

func (f *File) loadNPZ(src *source) error {
	f.named, f.origin.Format = true, packfile.NPZ
	arrays, err := npy.OpenArchive(src, src.Size())
	if err != nil && isWorkbook(src) {
		return errors.New(saveWorkbookAsCSV)
	}
	for _, array := range arrays {
		f.addNumpy(array)
	}
	return err
}

// isWorkbook reports whether src is an .xlsx, .xlsb or .ods file.
func isWorkbook(src *source) bool {
	archive, err := zip.NewReader(src, src.Size())
	return err == nil && slices.ContainsFunc(archive.File, func(member *zip.File) bool {
		return strings.HasPrefix(member.Name, "xl/") || member.Name == "content.xml"
	})
}

func (f *File) addNumpy(array npy.Array) {
	f.arrays = append(f.arrays, &Array{
		Name: array.Name, Type: array.Type, Shape: array.Shape,
		file: f, spelling: array.Descr, openData: array.OpenData, openMember: array.OpenFile,
		bigEndian: array.BigEndian, columnMajor: array.FortranOrder && orderMatters(array.Shape),
	})
}

func (f *File) loadSafetensors(src *source) error {
	f.named, f.origin.Format = true, packfile.Safetensors
	header, err := safetensors.ReadHeader(src, src.Size())
	f.origin.Parts = []packfile.Part{{Metadata: header.Metadata}}
	for _, tensor := range header.Tensors {
		f.addTensor(src, tensor)
	}
	return err
}

// addTensor adds a tensor of the latest part.
func (f *File) addTensor(src *source, tensor safetensors.Tensor) {
	part := len(f.origin.Parts) - 1
	f.arrays = append(f.arrays, &Array{
		Name: tensor.Name, Type: tensor.Type, Shape: tensor.Shape,
		file: f, spelling: tensor.DType, part: part,
		packed:   tensor.Type == dtype.Uint8 && packfile.IsPacked(f.origin.Parts[part].Metadata),
		openData: func() (io.Reader, error) { return io.NewSectionReader(src, tensor.Offset, tensor.Size), nil },
	})
}

// loadText reads as far as the first number, to learn the headings.
func (f *File) loadText(src *source) {
	text := numbers.NewReader(src.fromStart())
	if _, err := text.Read(make([]float64, 1)); err != io.EOF {
		f.textErr = err
	}
	f.arrays = []*Array{{Type: dtype.Float64, Headings: text.Headings(), file: f, text: src}}
}
