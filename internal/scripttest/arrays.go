package scripttest

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
)

// matrix returns the shape that a word such as 64x32 names, and that many little-endian
// float32 values: the whole numbers from 0 to 100, over and over, in steps of 37.
func matrix(ts *testscript.TestScript, word string) (shape [2]int, data []byte) {
	_, err := fmt.Sscanf(word, "%dx%d", &shape[0], &shape[1])
	ts.Check(err)
	for i := range shape[0] * shape[1] {
		data = binary.LittleEndian.AppendUint32(data, math.Float32bits(float32(i%101*37%101)))
	}
	return shape, data
}

// writeNPY writes a [matrix]:
//
//	npy FILE ROWSxCOLUMNS
func writeNPY(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 2 {
		ts.Fatalf("usage: npy FILE ROWSxCOLUMNS")
	}
	shape, data := matrix(ts, args[1])
	header := fmt.Sprintf("{'descr': '<f4', 'fortran_order': False, 'shape': (%d, %d), }", shape[0], shape[1])
	start := fmt.Appendf([]byte("\x93NUMPY\x01\x00\x76\x00"), "%-117s\n", header) // 128 bytes in all
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), append(start, data...), 0o666))
}

// writeSafetensors writes a [matrix] for each name, and the metadata "format": "pt":
//
//	safetensors FILE NAME=ROWSxCOLUMNS...
func writeSafetensors(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) < 2 {
		ts.Fatalf("usage: safetensors FILE NAME=ROWSxCOLUMNS...")
	}
	entries := map[string]any{"__metadata__": map[string]string{"format": "pt"}}
	var body []byte
	for _, arg := range args[1:] {
		name, word, _ := strings.Cut(arg, "=")
		shape, data := matrix(ts, word)
		offsets := []int{len(body), len(body) + len(data)}
		entries[name] = map[string]any{"dtype": "F32", "shape": shape, "data_offsets": offsets}
		body = append(body, data...)
	}
	header, err := json.Marshal(entries)
	ts.Check(err)
	length := binary.LittleEndian.AppendUint64(nil, uint64(len(header)))
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), slices.Concat(length, header, body), 0o666))
}
