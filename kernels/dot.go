package kernels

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

// dot takes the whole groups, if there are any, and leaves the rest to dotEights.
//
//go:noinline
func (c *Coded) dot(x []float32, start int) float32 {
	lo, hi := c.groups(start, len(x))
	if lo == hi {
		return c.dotEights(x, start)
	}
	var ends float32
	if hi-lo < len(x) {
		ends = c.dotEights(x[:lo], start) + c.dotEights(x[hi:], start+hi)
	}
	body, done := dotGroupsVector(c, x[lo:hi], start+lo)
	if done == 0 {
		body = c.dotGroupsGeneric(x[lo:hi], start+lo)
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

// dotGroupsGeneric has 16 lanes. Each adds its two products of a group, and scales their sum.
func (c *Coded) dotGroupsGeneric(x []float32, start int) float32 {
	var sums [16]float32
	for ; len(x) > 0; x, start = x[codeGroup:], start+codeGroup {
		levels, scale := c.block(start)
		if c.Bits == 4 {
			addNibbles(&sums, (*[codeGroup]float32)(x), (*[16]byte)(c.Codes[start/2:]), (*[16]float32)(levels), scale)
			continue
		}
		for lane := 0; lane < len(sums); lane += 8 {
			first, second := c.eightCodes(start+lane), c.eightCodes(start+lane+16)
			addPairs((*[8]float32)(sums[lane:]), (*[24]float32)(x[lane:]), first, second, levels, c.Bits, scale)
		}
	}
	for lane, upper := range sums[8:] {
		sums[lane] += upper
	}
	return foldEight((*[8]float32)(sums[:]))
}

// addPairs adds the products of eight codes, and of the eight that lie 16 values on, to eight lanes.
func addPairs(sums *[8]float32, x *[24]float32, first, second uint64, levels []float32, bits int, scale float32) {
	shift := uint(bits) & 63
	mask := uint64(1)<<shift - 1
	for lane := range sums {
		pair := float32(levels[first&mask]*x[lane]) + float32(levels[second&mask]*x[lane+16])
		sums[lane] += float32(pair * scale)
		first, second = first>>shift, second>>shift
	}
}

// addNibbles is the quick way through a group of 4-bit codes. A byte holds those of an even lane
// and of the odd one after it.
func addNibbles(sums *[16]float32, x *[codeGroup]float32, codes *[16]byte, levels *[16]float32, scale float32) {
	for lane := 0; lane < 15; lane += 2 {
		a, b := codes[lane>>1], codes[lane>>1+8]
		even := float32(levels[a&15]*x[lane]) + float32(levels[b&15]*x[lane+16])
		odd := float32(levels[a>>4]*x[lane+1]) + float32(levels[b>>4]*x[lane+17])
		sums[lane] += float32(even * scale)
		sums[lane+1] += float32(odd * scale)
	}
}
