package kernels

import "runtime"

// Prefetch starts to bring three bytes into the cache, for code that will soon read near them. None may be nil.
//
// Go has no prefetch, so the portable form loads them. Those loads overlap each other, but little that follows.
func Prefetch(addresses *[3]*byte) {
	if !prefetchVector(addresses) {
		runtime.KeepAlive(*addresses[0] + *addresses[1] + *addresses[2])
	}
}
