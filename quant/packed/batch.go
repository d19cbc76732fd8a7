package packed

import (
	"fmt"
	"unsafe"

	"github.com/condense-go/condense/kernels"
)

const (
	// tileColumns is tuned: a tile, and the parts of the vectors that meet it, stay in the first-level cache.
	tileColumns = 1024
	// fewestTiled vectors repay the storing of a tile on every backend. Fewer go one at a time.
	fewestTiled = 4
	cacheLine   = 64
)

// MulBatch is [Tensor.MulVec] for any number of vectors, which lie one after another in x, as their
// products will in dst. It decodes each weight once, so a large batch is several times as fast.
// It runs on one thread, and the two slices must not overlap.
//
// It may use fused multiply-add, and it adds in float32, in another order than MulVec. So the last bits
// of a product depend on the processor, the backend and the size of the batch.
func (t *Tensor) MulBatch(dst, x []float32) error {
	vectors, err := t.countVectors(dst, x)
	if err != nil {
		return err
	}
	tiled := 0
	if vectors >= fewestTiled && t.rows >= kernels.TileRows {
		tiled = t.mulTiles(dst, x, vectors)
	}
	if tiled == t.rows {
		return nil
	}
	for v := range vectors {
		t.mulRows(dst[v*t.rows:][tiled:t.rows], x[v*t.columns:][:t.columns], tiled)
	}
	return nil
}

// countVectors returns the size of a batch, which its two slices must agree on.
func (t *Tensor) countVectors(dst, x []float32) (int, error) {
	vectors := len(dst) / max(t.rows, 1)
	if t.columns > 0 {
		vectors = len(x) / t.columns
	}
	switch {
	case len(x) != vectors*t.columns:
		return 0, fmt.Errorf("the tensor takes vectors of %d values, and %d is no multiple of that", t.columns, len(x))
	case len(dst) != vectors*t.rows || t.rows > 0 && len(dst)/t.rows != vectors: // the product may overflow
		return 0, fmt.Errorf("the tensor takes %d vectors to %d values each, but there is room for %d in all",
			vectors, t.rows, len(dst))
	}
	return vectors, nil
}

// mulTiles sets the products of the rows that fill whole tiles, and returns how many those are.
func (t *Tensor) mulTiles(dst, x []float32, vectors int) (rows int) {
	var room [kernels.TileRows*tileColumns + cacheLine/4]float32
	aligned := room[-uintptr(unsafe.Pointer(&room))%cacheLine/4:] // so that no load straddles two lines
	rows = t.rows - t.rows%kernels.TileRows
	clear(dst)
	for row := 0; row < rows; row += kernels.TileRows {
		for column := 0; column < t.columns; column += tileColumns {
			tile := aligned[:kernels.TileRows*min(tileColumns, t.columns-column)]
			t.expandTile(tile, row, column)
			kernels.MulTile(dst[row:], tile, x[column:], vectors, t.rows, t.columns)
		}
	}
	return rows
}

// expandTile decodes the tile whose first weight is at row and column.
func (t *Tensor) expandTile(tile []float32, row, column int) {
	width, start := len(tile)/kernels.TileRows, row*t.columns+column
	if width == t.columns { // whole rows are consecutive
		t.expand(tile, start)
		return
	}
	for i := range kernels.TileRows {
		if t.data == nil || t.columns%kernelGroup == 0 {
			t.expand(tile[i*width:][:width], start+i*t.columns)
		} else {
			t.expandPadded(tile[i*width:][:width], start+i*t.columns)
		}
	}
}

// expandPadded decodes the whole groups around a row of a tile, which is quicker than their parts.
func (t *Tensor) expandPadded(dst []float32, start int) {
	var padded [kernelGroup + tileColumns + kernelGroup]float32
	lo, hi := t.wholeGroups(start, len(dst))
	t.expand(padded[:hi-lo], lo)
	copy(dst, padded[start-lo:])
}
