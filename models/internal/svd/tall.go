package svd

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/condense-go/condense/internal/parallel"
	"github.com/condense-go/condense/kernels"
)

const panelWidth = len(kernels.PanelRow{})

// tall is a dense matrix of many rows, cut into panels of columns. A sparse product reads rows at random, and
// one panel keeps more of them in cache. Columns past the width are zero.
type tall struct {
	rows, width int
	panels      [][]kernels.PanelRow
}

func panelsFor(width int) int { return (width + panelWidth - 1) / panelWidth }

func newTall(rows, width int) *tall {
	t := &tall{rows: rows, width: width}
	for range panelsFor(width) {
		t.panels = append(t.panels, make([]kernels.PanelRow, rows))
	}
	return t
}

// rowMajor returns the first columns.
func (t *tall) rowMajor(width int) []float32 {
	values := make([]float32, 0, t.rows*width)
	for row := range t.rows {
		for first := 0; first < width; first += panelWidth {
			values = append(values, t.panels[first/panelWidth][row][:min(panelWidth, width-first)]...)
		}
	}
	return values
}

// inOrder lists the rows of a square tile, which fits the first-level cache.
var inOrder = func() (rows [panelWidth]uint32) {
	for i := range rows {
		rows[i] = uint32(i)
	}
	return rows
}()

// symmetricProduct returns xᵀ·y, which must be symmetric. It adds up tiles of rows in float64.
func (w workers) symmetricProduct(x, y *tall) (*mat.SymDense, error) {
	product := mat.NewSymDense(x.width, nil)
	count := len(x.panels)
	err := parallel.For(w.ctx, w.threads, count*count, func(_, piece int) error {
		left, right := piece/count, piece%count
		if left > right {
			return nil
		}
		block := blockProduct(x.panels[left], y.panels[right])
		for i := left * panelWidth; i < min((left+1)*panelWidth, x.width); i++ {
			for j := max(i, right*panelWidth); j < min((right+1)*panelWidth, x.width); j++ {
				value := block[i%panelWidth][j%panelWidth]
				if math.IsNaN(value - value) {
					return errNotFinite
				}
				product.SetSym(i, j, value)
			}
		}
		return nil
	})
	return product, err
}

func blockProduct(x, y []kernels.PanelRow) *[panelWidth][panelWidth]float64 {
	block := new([panelWidth][panelWidth]float64)
	for first := 0; first < len(x); first += panelWidth {
		tile := x[first:min(first+panelWidth, len(x))]
		for i := range block {
			var column, sum kernels.PanelRow
			for row := range tile {
				column[row] = tile[row][i]
			}
			kernels.GatherRows(&sum, y[first:], inOrder[:len(tile)], column[:len(tile)])
			for j, term := range &sum {
				block[i][j] += float64(term)
			}
		}
	}
	return block
}

// multiply sets dst to x·m, for an m with no more columns than rows. It skips tiles of m that are zero.
func (w workers) multiply(dst, x *tall, m mat.Matrix) error {
	const rowsInPiece = 256 // whose two panels fit the second-level cache many times
	tiles := cutIntoTiles(m, len(x.panels))
	return parallel.For(w.ctx, w.threads, (x.rows+rowsInPiece-1)/rowsInPiece, func(_, piece int) error {
		lo, hi := parallel.Bounds(piece, rowsInPiece, x.rows)
		for right, panel := range dst.panels {
			clear(panel[lo:hi])
			for left, tile := range tiles[right] {
				for row := lo; row < hi && tile != nil; row++ {
					kernels.GatherRows(&panel[row], tile, inOrder[:], x.panels[left][row][:])
				}
			}
		}
		return nil
	})
}

// cutIntoTiles returns the square tiles of m, by column and then by row. One that is zero is nil.
func cutIntoTiles(m mat.Matrix, count int) [][][]kernels.PanelRow {
	tiles := make([][][]kernels.PanelRow, count)
	for i := range tiles {
		tiles[i] = make([][]kernels.PanelRow, count)
	}
	rows, columns := m.Dims()
	for i := range rows {
		for j := range columns {
			if m.At(i, j) == 0 {
				continue
			}
			tile := &tiles[j/panelWidth][i/panelWidth]
			if *tile == nil {
				*tile = make([]kernels.PanelRow, panelWidth)
			}
			(*tile)[i%panelWidth][j%panelWidth] = float32(m.At(i, j))
		}
	}
	return tiles
}
