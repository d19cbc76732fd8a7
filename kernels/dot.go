package kernels

// nibbleGroup is how many codes of 4 bits share one multiplication by their scale.
const nibbleGroup = 32

// DotCoded returns the sum of x times the values of c from index start on.
// Like the other kernels it fuses nothing, and gives the same bits on every backend.
func DotCoded(x []float32, c *Coded, start int) float32 {
	c.check(start, len(x))
	var sum float32
	for lo := 0; lo < len(x); lo += chunk {
		sum += c.dot(x[lo:min(lo+chunk, len(x))], start+lo)
	}
	return sum
}

// dot takes the whole groups of nibbles, if there are any, and leaves the rest to dotEights.
//
//go:noinline
func (c *Coded) dot(x []float32, start int) float32 {
	lo, hi := aligned(start, len(x), nibbleGroup)
	if c.Bits != 4 || c.Block%nibbleGroup != 0 || lo == hi {
		return c.dotEights(x, start)
	}
	var ends float32
	if hi-lo < len(x) {
		ends = c.dotEights(x[:lo], start) + c.dotEights(x[hi:], start+hi)
	}
	body, done := dotNibblesVector(c, x[lo:hi], start+lo)
	if done == 0 {
		body = c.dotNibblesGeneric(x[lo:hi], start+lo)
	}
	return ends + body
}

// dotEights adds the whole groups of 8 apart from the values before and after them.
func (c *Coded) dotEights(x []float32, start int) float32 {
	if len(x) == 0 {
		return 0
	}
	lo, hi := c.eights(start, len(x))
	ends := c.dotGeneric(x[:lo], start) + c.dotGeneric(x[hi:], start+hi)
	body, done := dotEightsVector(c, x[lo:hi], start+lo)
	if done == 0 {
		body = c.dotGeneric(x[lo:hi], start+lo)
	}
	return ends + body
}

// dotGeneric decodes a few values at a time, and adds their products in eight lanes.
func (c *Coded) dotGeneric(x []float32, start int) float32 {
	if len(x) == 0 {
		return 0
	}
	var sums [8]float32
	var values [64]float32
	for lo := 0; lo < len(x); lo += len(values) {
		part := x[lo:min(lo+len(values), len(x))]
		c.expandGeneric(values[:len(part)], start+lo)
		for i, v := range part {
			sums[i&7] += float32(values[i&63] * v)
		}
	}
	return foldEight(&sums)
}

// dotNibblesGeneric adds each lane's four products of a group pairwise, and then scales them.
// A byte holds the codes of an even lane and of the odd one after it.
func (c *Coded) dotNibblesGeneric(x []float32, start int) float32 {
	var sums [8]float32
	for ; len(x) > 0; x, start = x[nibbleGroup:], start+nibbleGroup {
		table, scale := c.block(start)
		levels := (*[16]float32)(table)
		codes := (*[nibbleGroup / 2]byte)(c.Codes[start/2:])
		v := (*[nibbleGroup]float32)(x)
		for i := range 4 {
			a, b := codes[i], codes[i+4]
			c, d := codes[i+8], codes[i+12]
			even := (float32(levels[a&15]*v[2*i]) + float32(levels[b&15]*v[2*i+8])) +
				(float32(levels[c&15]*v[2*i+16]) + float32(levels[d&15]*v[2*i+24]))
			odd := (float32(levels[a>>4]*v[2*i+1]) + float32(levels[b>>4]*v[2*i+9])) +
				(float32(levels[c>>4]*v[2*i+17]) + float32(levels[d>>4]*v[2*i+25]))
			sums[2*i] += float32(even * scale)
			sums[2*i+1] += float32(odd * scale)
		}
	}
	return foldEight(&sums)
}
