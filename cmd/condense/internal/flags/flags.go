// Package flags has the types and checks of flags that several commands share.
package flags

import (
	"cmp"
	"fmt"
	"runtime"

	"github.com/condense-go/condense/quant"
)

// ValueOf returns the value of a flag, or zero if it was not given.
func ValueOf[T any](flag *T) (value T) {
	if flag != nil {
		value = *flag
	}
	return value
}

// ThreadCount resolves --threads, where 0 means all that Go may use.
func ThreadCount(flag int) int { return cmp.Or(flag, runtime.GOMAXPROCS(0)) }

// CheckThreads checks --threads.
func CheckThreads(n int) error {
	if n < 0 {
		return fmt.Errorf("--threads must not be negative, but is %d", n)
	}
	return nil
}

// CheckLevels checks -k.
func CheckLevels(k int) error {
	if k < 1 || k > quant.MaxLevels {
		return fmt.Errorf("-k must be from 1 to %d, not %d", quant.MaxLevels, k)
	}
	return nil
}
