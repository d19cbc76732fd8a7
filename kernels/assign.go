package kernels

import "github.com/condense-go/condense/asm"

// assignBatch is a multiple of the values that the assembly takes at a time.
const assignBatch = 32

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

//go:noinline
func assign[C uint8 | uint16, T Float](dst []C, x, thresholds []T) {
	done := 0
	if useAVX2() && len(x) >= assignBatch && len(thresholds) > 0 {
		done = len(x) &^ (assignBatch - 1)
		assignAVX2(dst, x[:done], thresholds)
	}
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

func assignAVX2[C uint8 | uint16, T Float](dst []C, x, thresholds []T) {
	bytes, narrow := any(dst).([]uint8)
	words, _ := any(dst).([]uint16)
	switch x := any(x).(type) {
	case []float32:
		if t := any(thresholds).([]float32); narrow {
			asm.Assign32To8(bytes, x, t)
		} else {
			asm.Assign32To16(words, x, t)
		}
	case []float64:
		if t := any(thresholds).([]float64); narrow {
			asm.Assign64To8(bytes, x, t)
		} else {
			asm.Assign64To16(words, x, t)
		}
	}
}
