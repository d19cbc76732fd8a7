package packed

import (
	"errors"
	"fmt"
	"slices"
)

// A stack is a tensor whose rows lie in bands, each a packed tensor of its own. So the rows of a vocabulary's
// common words can have more bits than the rest.

// stackMark stands in place of the byte that has a tensor's bits and source of levels.
const stackMark = 0xff

// stackHeader is the version, the mark, the number of bands and zeros. Each band follows its length, a uint64.
const stackHeader, mostBands = 8, 255

// Stack returns the tensor whose rows are those of the bands, one after another. They must be from [Pack],
// and have the same shape but for its first dimension.
func Stack(bands ...*Tensor) (*Tensor, error) {
	if len(bands) < 1 || len(bands) > mostBands {
		return nil, fmt.Errorf("a stack has 1 to %d bands, not %d", mostBands, len(bands))
	}
	data := make([]byte, stackHeader)
	copy(data, []byte{version, stackMark, byte(len(bands))})
	for i, band := range bands {
		if band == nil || band.data == nil {
			return nil, fmt.Errorf("band %d is not packed", i)
		}
		data = append(le.AppendUint64(data, uint64(len(band.data))), band.data...)
	}
	return parseStack(data)
}

func isStack(data []byte) bool { return len(data) > 1 && data[0] == version && data[1] == stackMark }

func parseStack(data []byte) (*Tensor, error) {
	if len(data) < stackHeader {
		return nil, errShortHeader
	}
	t, rest := &Tensor{data: data}, data[stackHeader:]
	for i := range int(data[2]) {
		if len(rest) < 8 || le.Uint64(rest) > uint64(len(rest)-8) {
			return nil, fmt.Errorf("truncated: it ends inside band %d", i)
		}
		end := 8 + int(le.Uint64(rest))
		if err := t.addBand(rest[8:end]); err != nil {
			return nil, fmt.Errorf("band %d: %w", i, err)
		}
		rest = rest[end:]
	}
	if len(t.bands) == 0 || len(rest) > 0 {
		return nil, fmt.Errorf("it has %d bands, and %d bytes after them", len(t.bands), len(rest))
	}
	return t, nil
}

func (t *Tensor) addBand(data []byte) error {
	if isStack(data) {
		return errors.New("it is a stack itself")
	}
	band, err := parseTensor(data)
	switch {
	case err != nil:
		return err
	case len(band.shape) < 2:
		return fmt.Errorf("shape %v has no rows", band.shape)
	case t.bands == nil:
		t.shape = slices.Clone(band.shape)
	case slices.Equal(t.shape[1:], band.shape[1:]):
		t.shape[0] += band.rows
	default:
		return fmt.Errorf("shape %v does not go on from %v", band.shape, t.shape)
	}
	t.bands = append(t.bands, band)
	t.rows, t.columns, err = flatten(t.shape)
	return err
}

// bandOf returns the band that has a row, and the row's index in it.
func (t *Tensor) bandOf(row int) (*Tensor, int) {
	i := 0
	for ; row >= t.bands[i].rows; i++ {
		row -= t.bands[i].rows
	}
	return t.bands[i], row
}

func (t *Tensor) expandBands(dst []float32, start int) {
	for len(dst) > 0 {
		band, row := t.bandOf(start / t.columns)
		from := row*t.columns + start%t.columns
		n := min(len(dst), band.rows*t.columns-from)
		band.expand(dst[:n], from)
		dst, start = dst[n:], start+n
	}
}

func (t *Tensor) mulBands(dst, x []float32, first int) {
	for len(dst) > 0 {
		band, row := t.bandOf(first)
		n := min(len(dst), band.rows-row)
		band.mulRows(dst[:n], x, row)
		dst, first = dst[n:], first+n
	}
}
