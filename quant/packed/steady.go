package packed

import "slices"

// Training makes a column nearly constant where its input is huge, since any variation there would drown the
// other inputs. Rounding adds just such variation. In GPT-2's embedding three columns vary by a tenth of a
// 4-bit code's error, and meet inputs that are hundreds of times the usual.

// steadyColumns returns an importance for each column of a matrix, which is above 1 for the steady ones, or nil
// if there are none. A steady column varies far less than most, and than its mean is far from 0.
func steadyColumns(src *source, rows, columns int) []float32 {
	const (
		// So many rows tell a variance well enough, if they are a small share of the work.
		sampledRows, leastRows = 32, 256
		// A steady column has at most this share of the median variance, and of its own squared mean.
		share = 1.0 / 16
		// Beyond this, the steps of the scales limit its error, and only its neighbours would lose.
		mostImportance = 256
	)
	if rows < leastRows {
		return nil
	}
	sums, squares := make([]float64, columns), make([]float64, columns)
	buffer := make([]float32, columns)
	for i := range sampledRows {
		row := int(int64(2*i+1) * int64(rows) / (2 * sampledRows))
		for column, v := range src.values(buffer, (row+i%3)*columns) { // out of step with any period
			sums[column] += float64(v)
			squares[column] += float64(float64(v) * float64(v))
		}
	}
	variances := make([]float64, columns)
	for column := range variances {
		sums[column] /= sampledRows
		variances[column] = max(squares[column]/sampledRows-float64(sums[column]*sums[column]), 0)
	}
	typical := slices.Sorted(slices.Values(variances))[columns/2]
	var importance []float32
	for column, variance := range variances {
		// A mean that is itself small beside the others' spread is that of an unused input.
		square := sums[column] * sums[column]
		if variance < share*min(typical, square) && square > share*typical {
			if importance == nil {
				importance = slices.Repeat([]float32{1}, columns)
			}
			importance[column] = float32(min(typical/variance, mostImportance))
		}
	}
	return importance
}

// favourSteadyColumns weights a matrix that has no importance of its own.
func (src *source) favourSteadyColumns(rows, columns int) {
	importance := steadyColumns(src, rows, columns)
	if importance == nil {
		return
	}
	src.importance, src.importanceScale = importance, 1
	src.width, src.group = columns, rows
	src.plainRun = make([]int, columns)
	run := 0
	for i := 2*columns - 1; i >= 0; i-- { // twice, since a run goes on into the next row
		run++
		if importance[i%columns] != 1 {
			run = 0
		}
		src.plainRun[i%columns] = run
	}
}

// isPlain reports whether the n weights from index lo on all have an importance of 1.
func (src *source) isPlain(lo, n int) bool {
	return src.importance == nil || src.plainRun != nil && src.plainRun[lo%src.width] >= n
}
