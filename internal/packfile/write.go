package packfile

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"io"
	"slices"
	"strconv"

	"github.com/condense-go/condense/internal/safetensors"
)

const (
	// noChecksum stands in the header while its own checksum is computed.
	noChecksum = "00000000"
	// entryGrowth bounds what a tensor's form, size and offsets add to the header.
	entryGrowth = 64
)

func spellChecksum(sum uint32) string { return fmt.Sprintf("%08x", sum) }

// checksumDigits returns the part of a header that spells its checksum, or nil.
// The search cannot match inside a string, where quotes are escaped.
func checksumDigits(header []byte) []byte {
	_, after, _ := bytes.Cut(header, []byte(`{"`+checksumKey+`":"`))
	if len(after) < len(noChecksum) {
		return nil
	}
	return after[:len(noChecksum)]
}

// Writer writes a container a tensor at a time. It leaves room for the header
// and writes that last, so that a tensor's form can be decided when its turn comes.
type Writer struct {
	out        io.WriterAt
	manifest   *Manifest
	order      []int
	written    int
	headerSize int
	end        int64
	buffer     []byte
}

// NewWriter starts a container for the manifest's tensors. It fills in their
// checksums and places as they are written.
func NewWriter(out io.WriterAt, m *Manifest) (*Writer, error) {
	w := &Writer{out: out, manifest: m, order: storedOrder(m.Tensors), buffer: make([]byte, 1<<18)}
	for i := range m.Tensors {
		m.Tensors[i].Checksum = noChecksum
		m.Tensors[i].Shape = append([]int64{}, m.Tensors[i].Shape...) // [] in JSON, not null
	}
	header, err := w.header()
	if err != nil {
		return nil, err
	}
	w.headerSize = len(header) + entryGrowth*len(m.Tensors)
	w.end = int64(w.headerSize)
	return w, nil
}

// AlignedOrder lists the tensors with the widest elements first, so that each
// starts at a multiple of its element's size. A packed tensor disturbs nothing,
// as it takes a multiple of 8 bytes.
func AlignedOrder(tensors []Tensor) []int {
	order, widths := make([]int, len(tensors)), make([]int64, len(tensors))
	for i := range tensors {
		order[i] = i
		if tensors[i].Form != Member {
			_, widths[i] = safetensors.TypeOf(tensors[i].DType)
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(widths[b], widths[a]) })
	return order
}

// storedOrder is AlignedOrder without the tensors that are the same as others.
func storedOrder(tensors []Tensor) []int {
	return slices.DeleteFunc(AlignedOrder(tensors), func(i int) bool { return tensors[i].SameAs != nil })
}

// Order returns the indices of the manifest's tensors in the order of writing.
func (w *Writer) Order() []int { return w.order }

// Put writes the next tensor.
func (w *Writer) Put(form Form, data io.Reader) error {
	t, sum := &w.manifest.Tensors[w.order[w.written]], crc32.NewIEEE()
	size, err := io.CopyBuffer(io.MultiWriter(io.NewOffsetWriter(w.out, w.end), sum), data, w.buffer)
	t.Form = form
	t.Checksum = spellChecksum(sum.Sum32())
	t.Offset = w.end
	t.Size = size
	w.end += size
	w.written++
	return err
}

// Finish writes the header, after every tensor, and returns the file's size.
func (w *Writer) Finish() (int64, error) {
	header, err := w.header()
	if err != nil {
		return 0, err
	}
	if w.written != len(w.order) || len(header) != w.headerSize {
		return 0, fmt.Errorf("wrote %d of %d tensors, and %d bytes of header in room for %d",
			w.written, len(w.order), len(header), w.headerSize)
	}
	copy(checksumDigits(header), spellChecksum(crc32.ChecksumIEEE(header)))
	_, err = w.out.WriteAt(header, 0)
	return w.end, err
}

func (w *Writer) header() ([]byte, error) {
	if err := w.manifest.check(); err != nil {
		return nil, err
	}
	manifest, err := json.Marshal(w.manifest)
	if err != nil {
		return nil, err
	}
	// JSON sorts the keys, so the checksum comes first.
	h := safetensors.Header{Metadata: map[string]string{
		checksumKey: noChecksum, manifestKey: string(manifest), versionKey: strconv.Itoa(Version),
	}}
	for _, i := range w.order {
		h.Tensors = append(h.Tensors, w.manifest.Tensors[i].stored())
	}
	return h.Encode(w.headerSize)
}
