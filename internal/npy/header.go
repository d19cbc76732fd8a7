package npy

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/condense-go/condense/internal/dtype"
)

// Magic is how a .npy file starts.
const Magic = "\x93NUMPY"

// maxHeaderSize leaves room for records of many thousands of fields.
const maxHeaderSize = 1 << 20

// Header describes an array's data.
type Header struct {
	Type         dtype.Type
	Descr        string // the type as the file spells it
	Shape        []int64
	BigEndian    bool
	FortranOrder bool // the first index varies fastest

	dataOffset int64
}

// readHeader reads the header of a .npy file of size bytes, and checks that
// the rest of the file is as long as the header says.
func readHeader(r io.Reader, size int64) (Header, error) {
	text, dataOffset, err := readHeaderText(r, size)
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return Header{}, errors.New("truncated: the file ends inside the .npy header")
	}
	if err != nil {
		return Header{}, err
	}
	header, err := parseHeader(text)
	if err != nil {
		return Header{}, fmt.Errorf("invalid .npy header: %w", err)
	}
	header.dataOffset = dataOffset
	return header, header.checkDataSize(size - dataOffset)
}

func readHeaderText(r io.Reader, size int64) (text string, dataOffset int64, err error) {
	var start [len(Magic) + 2]byte
	if _, err := io.ReadFull(r, start[:]); err != nil {
		return "", 0, err
	}
	if string(start[:len(Magic)]) != Magic {
		return "", 0, errors.New("not in the .npy format")
	}
	major, minor := start[len(Magic)], start[len(Magic)+1]
	if major < 1 || major > 3 || minor != 0 {
		return "", 0, fmt.Errorf(".npy version %d.%d is not supported; 1.0, 2.0 and 3.0 are", major, minor)
	}

	var lengthBytes [4]byte
	width := 4
	if major == 1 {
		width = 2
	}
	if _, err := io.ReadFull(r, lengthBytes[:width]); err != nil {
		return "", 0, err
	}
	length := int64(binary.LittleEndian.Uint32(lengthBytes[:]))
	dataOffset = int64(len(start)+width) + length
	if dataOffset > size {
		return "", 0, fmt.Errorf("truncated: the .npy header claims %d bytes, but the file holds %d", dataOffset, size)
	}
	if length > maxHeaderSize {
		return "", 0, fmt.Errorf("the .npy header has %d bytes; the limit is %d", length, maxHeaderSize)
	}
	raw := make([]byte, length)
	_, err = io.ReadFull(r, raw)
	return string(raw), dataOffset, err
}

func parseHeader(text string) (Header, error) {
	literal, err := parseLiteral(text)
	if err != nil {
		return Header{}, err
	}
	entries, _ := literal.(map[string]any)
	if len(entries) != 3 {
		return Header{}, errors.New("it must be a dictionary of descr, fortran_order and shape")
	}

	var header Header
	switch descr := entries["descr"].(type) {
	case string:
		header.Descr = descr
		header.Type, header.BigEndian = parseDescr(descr)
	case []any:
		header.Type, header.Descr = dtype.Record, spellRecord(descr)
	default:
		return Header{}, errors.New("descr must be a string or a list")
	}

	var ok bool
	header.FortranOrder, ok = entries["fortran_order"].(bool)
	if !ok {
		return Header{}, errors.New("fortran_order must be True or False")
	}
	header.Shape, ok = integers(entries["shape"])
	if !ok {
		return Header{}, errors.New("shape must be a tuple of integers")
	}
	return header, nil
}

func integers(literal any) ([]int64, bool) {
	items, ok := literal.([]any)
	values := make([]int64, len(items))
	for i := 0; ok && i < len(items); i++ {
		values[i], ok = items[i].(int64)
	}
	return values, ok
}

// checkDataSize checks only the shape where the type cannot be decoded, since
// such data is never read.
func (h Header) checkDataSize(held int64) error {
	needed, err := dtype.Extent(h.Shape, int64(h.Type.Size()))
	switch {
	case err != nil || h.Type.Size() == 0:
		return err
	case held < needed:
		return fmt.Errorf("truncated: %s values of shape %v take %d bytes, but the file holds %d",
			h.Type, h.Shape, needed, held)
	case held > needed:
		return fmt.Errorf("%d bytes follow the array; to keep several arrays in one file, use .npz", held-needed)
	}
	return nil
}
