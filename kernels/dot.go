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
	if c.Bits == 4 {
		c.addNibbles(&sums, x, start)
	} else {
		c.addGroups(&sums, x, start)
	}
	for lane, upper := range sums[8:] {
		sums[lane] += upper
	}
	return foldEight((*[8]float32)(sums[:]))
}

func (c *Coded) addGroups(sums *[16]float32, x []float32, start int) {
	for ; len(x) > 0; x, start = x[codeGroup:], start+codeGroup {
		levels, scale := c.block(start)
		for lane := 0; lane < len(sums); lane += 8 {
			first, second := c.eightCodes(start+lane), c.eightCodes(start+lane+16)
			addPairs((*[8]float32)(sums[lane:]), (*[24]float32)(x[lane:]), first, second, levels, c.Bits, scale)
		}
	}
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

// addNibbles is a quicker addGroups for codes of 4 bits. Two bytes hold those of four lanes.
func (c *Coded) addNibbles(sums *[16]float32, x []float32, start int) {
	for ; len(x) > 0; x, start = x[codeGroup:], start+codeGroup {
		table, scale := c.block(start)
		levels := (*[16]float32)(table)
		codes := (*[codeGroup / 2]byte)(c.Codes[start/2:])
		v := (*[codeGroup]float32)(x)
		add := func(lane int, first, second byte) {
			pair := float32(levels[first]*v[lane]) + float32(levels[second]*v[lane+16])
			sums[lane] += float32(pair * scale)
		}
		for i := range 4 {
			a, b := codes[2*i], codes[2*i+8]
			add(4*i, a&15, b&15)
			add(4*i+1, a>>4, b>>4)
			a, b = codes[2*i+1], codes[2*i+9]
			add(4*i+2, a&15, b&15)
			add(4*i+3, a>>4, b>>4)
		}
	}
}
