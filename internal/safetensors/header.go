package safetensors

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/condense-go/condense/internal/dtype"
)

const metadataKey = "__metadata__"

// types has one entry for a family such as F8_E4M3 and F8_E5M2.
var types = map[string]struct {
	typ  dtype.Type
	bits int64
}{
	"BOOL": {dtype.Bool, 8},
	"I8":   {dtype.Int8, 8}, "I16": {dtype.Int16, 16}, "I32": {dtype.Int32, 32}, "I64": {dtype.Int64, 64},
	"U8": {dtype.Uint8, 8}, "U16": {dtype.Uint16, 16}, "U32": {dtype.Uint32, 32}, "U64": {dtype.Uint64, 64},
	"F16": {dtype.Float16, 16}, "BF16": {dtype.BFloat16, 16}, "F32": {dtype.Float32, 32}, "F64": {dtype.Float64, 64},
	"F4": {dtype.Float4, 4}, "F6_": {dtype.Float6, 6}, "F8_": {dtype.Float8, 8},
	"C64": {dtype.Complex, 64},
}

// parseHeader walks the JSON key by key, since decoding it into a map would
// hide a name that occurs twice.
func parseHeader(r io.Reader) (Header, error) {
	decoder := json.NewDecoder(r)
	if token, err := decoder.Token(); err != nil || token != json.Delim('{') {
		return Header{}, errors.New("it is not a JSON object")
	}
	var header Header
	seen := map[string]bool{}
	for decoder.More() {
		key, err := decoder.Token()
		if err != nil {
			return Header{}, err
		}
		name, _ := key.(string)
		if seen[name] {
			return Header{}, fmt.Errorf("the name %.200q occurs twice", name)
		}
		seen[name] = true

		if name == metadataKey {
			if err := decoder.Decode(&header.Metadata); err != nil {
				return Header{}, fmt.Errorf("%s: %w", metadataKey, plainJSONError(err))
			}
			continue
		}
		tensor, err := parseTensor(decoder, name)
		if err != nil {
			return Header{}, fmt.Errorf("tensor %.200q: %w", name, err)
		}
		header.Tensors = append(header.Tensors, tensor)
	}
	if token, err := decoder.Token(); err != nil || token != json.Delim('}') {
		return Header{}, errors.New("its JSON object is not closed")
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return Header{}, errors.New("more than spaces follow its JSON object")
	}
	return header, nil
}

func parseTensor(decoder *json.Decoder, name string) (Tensor, error) {
	var entry struct {
		DType   string  `json:"dtype"`
		Shape   []int64 `json:"shape"`
		Offsets []int64 `json:"data_offsets"`
	}
	if err := decoder.Decode(&entry); err != nil {
		return Tensor{}, plainJSONError(err)
	}
	if entry.DType == "" || entry.Shape == nil || len(entry.Offsets) != 2 {
		return Tensor{}, errors.New("it needs a dtype, a shape and two data_offsets")
	}
	begin, end := entry.Offsets[0], entry.Offsets[1]
	if begin < 0 || end < begin {
		return Tensor{}, fmt.Errorf("data_offsets %v are not a range of bytes", entry.Offsets)
	}

	typ, elementBits := TypeOf(entry.DType)
	bits, err := dtype.Extent(entry.Shape, elementBits)
	if err != nil {
		return Tensor{}, err
	}
	if elementBits > 0 && (bits%8 != 0 || bits/8 != end-begin) {
		return Tensor{}, fmt.Errorf("%s values of shape %v do not take the %d bytes that data_offsets give",
			typ, entry.Shape, end-begin)
	}
	return Tensor{Name: name, Type: typ, DType: entry.DType, Shape: entry.Shape, Offset: begin, Size: end - begin}, nil
}

// plainJSONError keeps the names of Go types out of a message.
func plainJSONError(err error) error {
	mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err)
	switch {
	case !ok:
		return err
	case mismatch.Field == "":
		return fmt.Errorf("unexpected JSON %.40s", mismatch.Value)
	}
	return fmt.Errorf("unexpected JSON %.40s in %s", mismatch.Value, mismatch.Field)
}
