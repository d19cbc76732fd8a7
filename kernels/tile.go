package kernels

// TileRows is the height of the matrix that [MulTile] takes.
const TileRows = 8

// tileBatch is the most vectors for one call into assembly, which takes them three at a time.
const tileBatch = 48

// MulTile multiplies a tile, TileRows rows of equal width that lie one after another, by each of so
// many vectors. It adds the product of row i and x[v·xStride:] to dst[v·dstStride + i]. The width is
// from 1 to 4,096.
//
// Unlike the other kernels it may use FMA and add in any order, so its last bits depend on the backend
// and the CPU. No fit or code may depend on it.
func MulTile(dst, tile, x []float32, vectors, dstStride, xStride int) {
	width := len(tile) / TileRows
	must(width > 0 && width <= longestBlock && len(tile) == width*TileRows, "MulTile needs 8 rows of 1 to 4,096")
	must(holds(dst, vectors, TileRows, dstStride) && holds(x, vectors, width, xStride),
		"MulTile needs room for its vectors")
	for v := 0; v < vectors; v += tileBatch {
		mulTile(dst[v*dstStride:], tile, x[v*xStride:], min(tileBatch, vectors-v), dstStride, xStride)
	}
}

// holds reports whether x has count runs of size values, a stride apart, that do not overlap.
func holds(x []float32, count, size, stride int) bool {
	return count == 0 || count > 0 && size <= stride && size <= len(x) && count-1 <= (len(x)-size)/stride
}

// mulTile takes four rows at a time, for four sums that do not wait for each other.
//
//go:noinline
func mulTile(dst, tile, x []float32, vectors, dstStride, xStride int) {
	width := len(tile) / TileRows
	done := mulTileVector(dst, tile, x, vectors, dstStride, xStride)
	for v := done; v < vectors; v++ {
		for row := 0; row < TileRows; row += 4 {
			addFourDots((*[4]float32)(dst[v*dstStride+row:]), tile[row*width:], x[v*xStride:][:width])
		}
	}
}

// addFourDots adds the products of x and the first four rows of its length to dst.
func addFourDots(dst *[4]float32, rows, x []float32) {
	n := len(x)
	a, b := rows[:n], rows[n:][:n]
	c, d := rows[2*n:][:n], rows[3*n:][:n]
	var s0, s1, s2, s3 float32 // in registers, as an array would not be
	for j, v := range x {
		s0, s1 = s0+a[j]*v, s1+b[j]*v
		s2, s3 = s2+c[j]*v, s3+d[j]*v
	}
	dst[0], dst[1] = dst[0]+s0, dst[1]+s1
	dst[2], dst[3] = dst[2]+s2, dst[3]+s3
}
