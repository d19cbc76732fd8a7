//go:build !unix

package guarded

import "testing"

func between(_ testing.TB, size int) []byte { return make([]byte, size/8*8+16) }
