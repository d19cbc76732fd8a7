package section

import "github.com/condense-go/condense/kernels"

// rowsOfDoubt is about twice the standard deviation of an estimated row, among even keys.
const rowsOfDoubt = 6

// Prefetch hastens a Search for a key, which waits for two reads of memory in turn.
// If the keys lie evenly, the index alone tells about where those are, and both can start now.
func (t *Table) Prefetch(key uint64) {
	k := &t.keys
	bucket := uint(min(t.storedKey(key)>>(uint(k.lowBits)%64), k.buckets-1))
	place := k.high.estimateZero(bucket)
	row, rows := uint64(place-bucket), uint64(k.n)
	kernels.Prefetch(&[...]*byte{
		&k.high.data[place/8],
		&k.rows[min(max(row, rowsOfDoubt)-rowsOfDoubt, rows)*k.rowBits/8],
		&k.rows[min(row+rowsOfDoubt, rows)*k.rowBits/8],
	})
}
