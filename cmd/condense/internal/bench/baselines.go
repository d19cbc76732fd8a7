package bench

import (
	"slices"
	"unsafe"

	"github.com/condense-go/condense/cmd/condense/internal/show"
)

// baselines are the seconds that plain work takes on one row.
type baselines struct{ sort, read float64 }

// timeBaselines times slices.Sort of each row of n normal values, and one read of them and their weights.
func timeBaselines[T float32 | float64](watch *stopwatch, rows, n int, weights []T) (baselines, error) {
	x, err := matrixOf[T](watch, "normal", rows, n)
	if err != nil {
		return baselines{}, err
	}
	scratch := slices.Clone(x[:n])
	sort, err := watch.time("slices.Sort, n="+show.Count(n), func() error {
		for row := range slices.Chunk(x, n) {
			copy(scratch, row)
			slices.Sort(scratch)
		}
		return nil
	})
	if err != nil {
		return baselines{}, err
	}
	read, err := watch.time("one read, n="+show.Count(n), func() error {
		plainRead(x)
		plainRead(weights)
		return nil
	})
	return baselines{sort / float64(rows), read / float64(rows)}, err
}

// plainRead adds up the whole 64-bit words of x as integers, which is as little
// work as loading them all can be.
//
//go:noinline
func plainRead[T float32 | float64](x []T) uint64 {
	size := len(x) * int(unsafe.Sizeof(x[0]))
	words := unsafe.Slice((*uint64)(unsafe.Pointer(unsafe.SliceData(x))), size/8)
	var a, b, c, d uint64
	for ; len(words) >= 8; words = words[8:] {
		a += words[0] + words[4]
		b += words[1] + words[5]
		c += words[2] + words[6]
		d += words[3] + words[7]
	}
	for _, word := range words {
		a += word
	}
	return a + b + c + d
}
