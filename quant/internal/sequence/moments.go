package sequence

// moments describe a set of weighted values. Its mean is anchor+beyond, where the anchor is a heavy
// value, so an offset that they share costs no digits.
type moments struct{ weight, anchor, beyond, scatter float64 }

// join takes in another set, by the pairwise update of Chan, Golub and LeVeque. It measures from the
// heavier side, and adds only what is not negative, so rounding is in proportion to the scatter.
func (m *moments) join(other moments) {
	if other.weight > m.weight {
		*m, other = other, *m
	}
	if other.weight == 0 {
		return
	}
	m.scatter += other.scatter
	m.takeLighter(other.weight, (other.anchor-m.anchor)+(other.beyond-m.beyond))
}

// takeLighter takes in a weight that lies apart from the mean, and is no greater. It is small enough to be inlined.
func (m *moments) takeLighter(weight, apart float64) {
	total := m.weight + weight
	step := float64(weight / total * apart)
	m.scatter += float64(m.weight * step * apart)
	m.beyond += step
	m.weight = total
}

// run has the moments of some points in each channel.
type run []moments

func (r run) cost() (sum float64) {
	for c := range r {
		sum += r[c].scatter
	}
	return sum
}

func (r run) join(other run) {
	for c := range r {
		r[c].join(other[c])
	}
}

// add takes in the points from lo up to hi.
func (r run) add(p *Points, lo, hi int) {
	for c := range r {
		for i := lo; i < hi; i++ {
			r[c].join(moments{weight: p.W[c][i], anchor: p.X[i]})
		}
	}
}
