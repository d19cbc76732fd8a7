package kernels

// Assign sets dst[i] to the number of thresholds below x[i], which is the index
// of its level. NaN gets 0. The thresholds must ascend, and their number must
// fit a code.
func Assign[C uint8 | uint16, T Float](dst []C, x, thresholds []T) {
	must(len(dst) == len(x), "Assign needs equal lengths")
	must(len(thresholds) <= int(^C(0)), "Assign has more thresholds than codes")
	for lo := 0; lo < len(x); lo += chunk {
		hi := min(lo+chunk, len(x))
		assign(dst[lo:hi], x[lo:hi], thresholds)
	}
}

// assign is a branchless binary search, in O(log thresholds) time a value.
//
//go:noinline
func assign[C uint8 | uint16, T Float](dst []C, x, thresholds []T) {
	done := assignVector(dst, x, thresholds)
	for i := done; i < len(x); i++ {
		code, v := 0, x[i]
		for span := len(thresholds) + 1; span > 1; span -= span >> 1 {
			below := 0 // a flag, not a branch, which random values would mispredict
			if thresholds[code+span>>1-1] < v {
				below = 1
			}
			code += span >> 1 & -below
		}
		dst[i] = C(code)
	}
}
