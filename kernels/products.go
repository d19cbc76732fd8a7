package kernels

// Term is where the two factors of a product start, for [SumProducts].
type Term = [2]uint32

// termChunk terms, times the positions of a long sentence, take as long as a few of another kernel's chunks.
const termChunk = 1 << 9

// SumProducts adds x[t[0]+i]·y[t[1]+i] to each dst[i], for each term t in order. It is the step of a chart parser that
// takes all spans of one width at once. The length of dst is a multiple of 4, and dst must not overlap what is read.
func SumProducts(dst, x, y []float64, terms []Term) {
	must(len(dst)%4 == 0 && len(dst) <= chunk, "SumProducts needs a multiple of 4 sums, at most 32,768")
	for lo := 0; lo < len(terms); lo += termChunk {
		sumProducts(dst, x, y, terms[lo:min(lo+termChunk, len(terms))])
	}
}

//go:noinline
func sumProducts(dst, x, y []float64, terms []Term) {
	for i := sumProductsVector(dst, x, y, terms); i < len(dst); i += 4 {
		sums := (*[4]float64)(dst[i:])
		s0, s1 := sums[0], sums[1] // in registers, as an array would not be
		s2, s3 := sums[2], sums[3]
		x, y := x[i:len(x):len(x)], y[i:len(y):len(y)]
		for _, t := range terms {
			a, b := (*[4]float64)(x[t[0]:]), (*[4]float64)(y[t[1]:])
			s0 += float64(a[0] * b[0])
			s1 += float64(a[1] * b[1])
			s2 += float64(a[2] * b[2])
			s3 += float64(a[3] * b[3])
		}
		*sums = [4]float64{s0, s1, s2, s3}
	}
}
