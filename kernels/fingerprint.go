package kernels

import "math"

// Fingerprint returns the sum, modulo 2⁶⁴, of SplitMix64's finaliser of each value's bits, with
// −0 as 0. It depends on no order, and shows any single change. If a value is not finite, it
// returns 0 and false.
func Fingerprint(x []float64) (hash uint64, finite bool) {
	for lo := 0; lo < len(x); lo += chunk {
		part, finite := fingerprint(x[lo:min(lo+chunk, len(x))])
		if !finite {
			return 0, false
		}
		hash += part
	}
	return hash, true
}

//go:noinline
func fingerprint(x []float64) (hash uint64, finite bool) {
	hash, notFinite, done := fingerprintVector(x)
	for _, v := range x[done:] {
		notFinite |= math.Float64bits(v - v)
		word := math.Float64bits(v+0) + 0x9e3779b97f4a7c15
		word = (word ^ word>>30) * 0xbf58476d1ce4e5b9
		word = (word ^ word>>27) * 0x94d049bb133111eb
		hash += word ^ word>>31
	}
	return hash, notFinite == 0
}
