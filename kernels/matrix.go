package kernels

// AddRows adds x[i] times row i of a matrix to dst, for each i in order. The rows are as long as dst, and lie one after
// another. dst must not overlap the others.
func AddRows[T Float](dst, matrix, x []T) {
	width := len(dst)
	must(int64(width)*int64(len(x)) == int64(len(matrix)), "AddRows needs a row for each factor")
	for len(matrix) > 0 {
		rows := rowsInChunk(len(x), width)
		addRows(dst, matrix[:rows*width], x[:rows])
		matrix, x = matrix[rows*width:], x[rows:]
	}
}

// rowsInChunk is how many rows of a matrix one call into assembly takes.
func rowsInChunk(rows, width int) int {
	if rows*width <= chunk {
		return rows
	}
	return max(chunk/width, 1)
}

//go:noinline
func addRows[T Float](dst, matrix, x []T) {
	if addRowsVector(dst, matrix, x) {
		return
	}
	for i, factor := range x {
		for j, v := range matrix[i*len(dst):][:len(dst)] {
			dst[j] += T(factor * v) //nolint:unconvert // it prevents fusing
		}
	}
}

// AddOuter adds x[i] times y to row i of a matrix, whose rows are as long as y and lie one after another. The matrix
// must not overlap the others.
func AddOuter[T Float](matrix, x, y []T) {
	width := len(y)
	must(int64(width)*int64(len(x)) == int64(len(matrix)), "AddOuter needs a row for each factor")
	for len(matrix) > 0 {
		rows := rowsInChunk(len(x), width)
		addOuter(matrix[:rows*width], x[:rows], y)
		matrix, x = matrix[rows*width:], x[rows:]
	}
}

//go:noinline
func addOuter[T Float](matrix, x, y []T) {
	if addOuterVector(matrix, x, y) {
		return
	}
	for i, factor := range x {
		row := matrix[i*len(y):][:len(y)]
		for j, v := range y {
			row[j] += T(factor * v) //nolint:unconvert // it prevents fusing
		}
	}
}
