package npy

import (
	"archive/zip"
	"encoding/binary"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/condense-go/condense/internal/dtype"
)

// EncodeHeader returns the start of a version 1.0 file for a row-major array
// whose type can be decoded.
func EncodeHeader(t dtype.Type, bigEndian bool, shape []int64) ([]byte, error) {
	descr := ""
	for code, typ := range typesByCode {
		if typ == t && t.Size() > 0 && code != "?" {
			descr = code
		}
	}
	switch {
	case descr == "":
		return nil, fmt.Errorf("numpy has no type for %s values", t)
	case t.Size() == 1:
		descr = "|" + descr
	case bigEndian:
		descr = ">" + descr
	default:
		descr = "<" + descr
	}
	dims := make([]string, len(shape))
	for i, dim := range shape {
		dims[i] = strconv.FormatInt(dim, 10)
	}
	tuple := strings.Join(dims, ", ")
	if len(shape) == 1 {
		tuple += ","
	}

	// The data starts at a multiple of 64 bytes, after spaces and a line end.
	const prefixSize = len(Magic) + 4
	text := fmt.Sprintf("{'descr': '%s', 'fortran_order': False, 'shape': (%s), }", descr, tuple)
	text += strings.Repeat(" ", 63-(prefixSize+len(text))%64) + "\n"
	out := binary.LittleEndian.AppendUint16([]byte(Magic+"\x01\x00"), uint16(len(text)))
	return append(out, text...), nil
}

// WriteArchive writes a .npz file, without compression. For each name, fill writes a .npy file.
func WriteArchive(w io.Writer, names []string, fill func(i int, member io.Writer) error) error {
	// The first date that zip has, which numpy writes too.
	date := time.Date(1980, 1, 1, 0, 0, 0, 0, time.UTC)
	archive := zip.NewWriter(w)
	for i, name := range names {
		member, err := archive.CreateHeader(&zip.FileHeader{Name: name + ".npy", Method: zip.Store, Modified: date})
		if err != nil {
			return err
		}
		if err := fill(i, member); err != nil {
			return err
		}
	}
	return archive.Close()
}
