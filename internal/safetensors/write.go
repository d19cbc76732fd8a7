package safetensors

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/condense-go/condense/internal/dtype"
)

// Spell returns the format's name for a type that can be decoded.
func Spell(t dtype.Type) string {
	for spelling, element := range types {
		if element.typ == t && t.Size() > 0 {
			return spelling
		}
	}
	return ""
}

// TypeOf returns the type that the format spells so, and the bits in one
// element, 0 if it is unknown.
func TypeOf(spelling string) (t dtype.Type, bits int64) {
	element := types[strings.SplitAfterN(spelling, "_", 2)[0]]
	return element.typ, element.bits
}

// Encode returns the start of a file whose tensors follow in order, without
// gaps. It uses their Name, DType, Shape and Size. Spaces fill the header to
// at least atLeast bytes, and to a multiple of 8.
func (h Header) Encode(atLeast int) ([]byte, error) {
	type entry struct {
		DType   string   `json:"dtype"`
		Shape   []int64  `json:"shape"`
		Offsets [2]int64 `json:"data_offsets"`
	}
	var members [][]byte
	if h.Metadata != nil {
		members = append(members, member(metadataKey, h.Metadata))
	}
	var offset int64
	for _, t := range h.Tensors {
		if t.Name == metadataKey || !utf8.ValidString(t.Name) {
			return nil, fmt.Errorf("a .safetensors file cannot hold a tensor named %.200q; rename it", t.Name)
		}
		members = append(members,
			member(t.Name, entry{t.DType, append([]int64{}, t.Shape...), [2]int64{offset, offset + t.Size}}))
		offset += t.Size
	}

	out := fmt.Appendf(make([]byte, lengthSize), "{%s}", bytes.Join(members, []byte(",")))
	size := (max(len(out), atLeast) + 7) &^ 7
	if size-lengthSize > maxHeaderSize {
		return nil, fmt.Errorf("the safetensors header would have %d bytes; the limit is %d",
			size-lengthSize, maxHeaderSize)
	}
	out = append(out, bytes.Repeat([]byte(" "), size-len(out))...)
	binary.LittleEndian.PutUint64(out, uint64(size-lengthSize))
	return out, nil
}

// Write writes a whole file: the header, and then each tensor's data by writeData.
func (h Header) Write(w io.Writer, writeData func(i int) error) error {
	start, err := h.Encode(0)
	if err != nil {
		return err
	}
	if _, err := w.Write(start); err != nil {
		return err
	}
	for i := range h.Tensors {
		if err := writeData(i); err != nil {
			return err
		}
	}
	return nil
}

// member returns "key":value in JSON.
func member(key string, value any) []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(map[string]any{key: value}) // strings and integers always encode
	return out.Bytes()[len("{") : out.Len()-len("}\n")]
}
