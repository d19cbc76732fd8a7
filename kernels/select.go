package kernels

// Select flags the values whose bucket is in a set. In both, item i is bit i%32
// of word i/32. The set has g.Buckets+1 bits; the last stands for all that is
// off the grid.
func Select[T Float](chosen, set []uint32, x []T, g Grid) {
	g.check()
	must(len(chosen) == flagWords(len(x)) && len(set) == flagWords(g.Buckets+1),
		"Select needs a flag for each value and a set of Buckets+1 bits")
	for lo := 0; lo < len(x); lo += chunk {
		hi := min(lo+chunk, len(x))
		selectChunk(chosen[lo/flagBits:flagWords(hi)], set, x[lo:hi], g.fixed())
	}
}

//go:noinline
func selectChunk[T Float](chosen, set []uint32, x []T, f fixedPoint) {
	done := selectVector(chosen, set, x, f)
	clear(chosen[done/flagBits:])
	for i := uint(done); i < uint(len(x)); i++ {
		slot, _ := f.locate(float64(x[i]))
		chosen[i/flagBits] |= set[slot/flagBits] >> (slot % flagBits) & 1 << (i % flagBits)
	}
}
