package kernels

// A kernel F has three parts. The entry point F checks its arguments and cuts them into
// chunks. For each chunk, fVector, in the architecture's file vector_*.go, does what its
// assembly can and returns how many elements are done. A portable loop does the rest.
//
// The calls are direct. Through a table of functions, every argument would escape to the heap.

// chunk is the most elements that one call into assembly works on. Assembly
// cannot be preempted, so long inputs pass, a chunk at a time, through a
// function marked go:noinline, whose prologue lets the garbage collector in.
// SquaredError and DotCoded fold their lanes after each chunk, so their bits depend on it.
const chunk = 1 << 15

// Float is a type of input value.
type Float interface{ float32 | float64 }

// must panics unless a caller has kept its side of a kernel's contract.
func must(ok bool, what string) {
	if !ok {
		panic("kernels: " + what)
	}
}

// foldFour adds up four lanes in the order of the contract.
func foldFour(s *[4]float64) float64 { return (s[0] + s[1]) + (s[2] + s[3]) }

// foldEight adds up eight lanes in the order of the contract.
func foldEight(s *[8]float32) float32 {
	return ((s[0] + s[4]) + (s[2] + s[6])) + ((s[1] + s[5]) + (s[3] + s[7]))
}
