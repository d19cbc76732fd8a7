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
	AVX512  Backend = "avx512"
)

// cpuLevel orders the backends. A level may also run the kernels of its architecture's
// lower levels, so a backend can gain its kernels one at a time.
type cpuLevel int32

const (
	levelGeneric cpuLevel = iota
	levelAVX2
	levelAVX512
)

// backendSpec describes a backend.
type backendSpec struct {
	name  Backend
	level cpuLevel
	// features are the CPU's extensions that it needs, as package cpuid spells them. They
	// include those of the lower levels whose kernels it runs.
	features []string
}

// backends lists those of every architecture, by ascending level.
var backends = []backendSpec{
	{Generic, levelGeneric, nil},
	{AVX2, levelAVX2, []string{"AVX", "AVX2", "BMI1"}},
	{AVX512, levelAVX512, []string{
		"AVX", "AVX2", "BMI1", "BMI2", "POPCNT", "AVX512F", "AVX512BW", "AVX512DQ", "AVX512VL",
	}},
}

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
	machine     = detect(processor())
	activeLevel atomic.Int32
)

// enabled reports whether the kernels of a level may run.
func enabled(level cpuLevel) bool { return cpuLevel(activeLevel.Load()) >= level }

func init() { machine.OverrideErr = choose(os.Getenv("CONDENSE_CPU")) }

// detect finds the backends that a processor with the given features can run.
func detect(cpu string, features []string) Machine {
	m := Machine{CPU: cpu}
	for _, b := range backends {
		runs := true
		for _, feature := range b.features {
			if !slices.Contains(features, feature) {
				runs = false
			} else if !slices.Contains(m.Features, feature) {
				m.Features = append(m.Features, feature)
			}
		}
		if runs {
			m.Backends = append(m.Backends, b.name)
		}
	}
	return m
}

// choose selects the named backend, and otherwise the fastest.
func choose(override string) error {
	machine.Override = override
	activate(machine.Backends[len(machine.Backends)-1])
	name := strings.ToLower(strings.TrimSpace(override))
	if name == "" {
		return nil
	}
	return Use(Backend(name))
}

func activate(name Backend) {
	for _, b := range backends {
		if b.name == name {
			activeLevel.Store(int32(b.level))
		}
	}
}

// Detected describes the processor and the choice of backends.
func Detected() Machine {
	m := machine
	m.Features, m.Backends = slices.Clone(m.Features), slices.Clone(m.Backends)
	return m
}

// Active returns the backend in use.
func Active() Backend {
	for _, b := range slices.Backward(backends) {
		if enabled(b.level) {
			return b.name
		}
	}
	return Generic
}

// Use switches the whole program to a backend, for comparisons. It is safe while
// kernels run, as every backend gives the same results, but for the last bits of [MulTile].
func Use(b Backend) error {
	if !slices.Contains(machine.Backends, b) {
		return fmt.Errorf("backend %q is not among those that run here: %v", b, machine.Backends)
	}
	activate(b)
	return nil
}
