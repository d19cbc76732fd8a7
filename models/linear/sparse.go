package linear

import "slices"

// sparse is a matrix stored by columns: the compressed sparse column format.
type sparse struct {
	// Column j has entries in rows[start[j]:start[j+1]].
	start, rows []int32
	// values runs beside rows, and is nil if all are 1.
	values []float64
}

func (m *sparse) count(j int) int { return int(m.start[j+1] - m.start[j]) }

func (m *sparse) column(j int) (rows []int32, values []float64) {
	from, to := m.start[j], m.start[j+1]
	if m.values != nil {
		values = m.values[from:to]
	}
	return m.rows[from:to], values
}

// addColumn adds a multiple of column j to z.
func (m *sparse) addColumn(z []float64, j int, times float64) {
	rows, values := m.column(j)
	if values == nil {
		for _, i := range rows {
			z[i] += times
		}
		return
	}
	for k, i := range rows {
		z[i] += times * values[k]
	}
}

// transpose returns the n rows as columns, by a counting sort.
func (m *sparse) transpose(n int) sparse {
	t := sparse{start: make([]int32, n+1), rows: make([]int32, len(m.rows))}
	for _, i := range m.rows {
		t.start[i+1]++
	}
	for i := range n {
		t.start[i+1] += t.start[i]
	}
	if m.values != nil {
		t.values = make([]float64, len(m.values))
	}
	next := slices.Clone(t.start)
	for j := range len(m.start) - 1 {
		rows, values := m.column(j)
		for k, i := range rows {
			t.rows[next[i]] = int32(j)
			if values != nil {
				t.values[next[i]] = values[k]
			}
			next[i]++
		}
	}
	return t
}

// dot multiplies x by a column.
func dot(x []float64, rows []int32, values []float64) float64 {
	if values == nil {
		return gather(x, rows)
	}
	var sum float64
	for k, i := range rows {
		sum += x[i] * values[k]
	}
	return sum
}

// gather sums some entries of x, in two chains so that the additions overlap.
func gather(x []float64, rows []int32) float64 {
	var a, b float64
	for ; len(rows) >= 2; rows = rows[2:] {
		a += x[rows[0]]
		b += x[rows[1]]
	}
	if len(rows) > 0 {
		a += x[rows[0]]
	}
	return a + b
}

// dotSquares multiplies x by the squares of a column.
func dotSquares(x []float64, rows []int32, values []float64) float64 {
	if values == nil {
		return gather(x, rows)
	}
	var sum float64
	for k, i := range rows {
		sum += x[i] * values[k] * values[k]
	}
	return sum
}
