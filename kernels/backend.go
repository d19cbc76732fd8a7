package kernels

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"sync/atomic"
)

// Backend names an implementation of the kernels.
type Backend string

// The backends.
const (
	Generic Backend = "generic"
	AVX2    Backend = "avx2"
)

// Machine says what was detected at start.
type Machine struct {
	// CPU is the processor's name, empty in a build without assembly.
	CPU string
	// Features lists the detected extensions that a backend needs.
	Features []string
	// Backends lists what this build can run here, the fastest last.
	Backends []Backend
	// Override is the value of CONDENSE_CPU.
	Override string
	// OverrideErr says why Override was ignored, if it was.
	OverrideErr error
}

var (
	machine = detect()
	avx2On  atomic.Bool
)

func init() { machine.OverrideErr = choose(os.Getenv("CONDENSE_CPU")) }

// choose selects the named backend, and otherwise the fastest.
func choose(override string) error {
	machine.Override = override
	avx2On.Store(slices.Contains(machine.Backends, AVX2))
	if name := strings.ToLower(strings.TrimSpace(override)); name != "" {
		return Use(Backend(name))
	}
	return nil
}

// Detected describes the processor and the choice of backends.
func Detected() Machine {
	m := machine
	m.Features, m.Backends = slices.Clone(m.Features), slices.Clone(m.Backends)
	return m
}

// Active returns the backend in use.
func Active() Backend {
	if useAVX2() {
		return AVX2
	}
	return Generic
}

// Use switches the whole program to a backend, for comparisons. It is safe while
// kernels run, as every backend gives the same results.
func Use(b Backend) error {
	if !slices.Contains(machine.Backends, b) {
		return fmt.Errorf("backend %q is not among those that run here: %v", b, machine.Backends)
	}
	avx2On.Store(b == AVX2)
	return nil
}

func useAVX2() bool { return hasAssembly && avx2On.Load() }
