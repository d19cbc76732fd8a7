package kernels

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/cpu"
)

// A second opinion on the CPU, so that a lost backend cannot pass unnoticed.
func TestBackendsMatchTheCPU(t *testing.T) {
	want := []Backend{Generic}
	if hasAssembly && cpu.X86.HasAVX2 && cpu.X86.HasBMI1 {
		want = append(want, AVX2)
	}
	require.Equal(t, want, Detected().Backends)
	if expected := os.Getenv("CONDENSE_TEST_BACKEND"); expected != "" {
		require.Equal(t, Backend(expected), Active())
	}
}

func TestOverride(t *testing.T) {
	defer func(was string) { _ = choose(was) }(machine.Override)
	fastest := machine.Backends[len(machine.Backends)-1]

	require.NoError(t, choose(" Generic"))
	require.Equal(t, Generic, Active())
	require.ErrorContains(t, choose("neon"), `"neon"`)
	require.Equal(t, fastest, Active())
	require.Equal(t, fastest == AVX2, choose("avx2") == nil)
	require.Equal(t, fastest, Active())
}

// The tests run on each backend that was detected. This names the others in the list of skipped tests.
func TestEveryBackendIsTested(t *testing.T) {
	defer restore(t, Active())
	for _, backend := range []Backend{Generic, AVX2} {
		t.Run(string(backend), func(t *testing.T) {
			if err := Use(backend); err != nil {
				t.Skipf("no test runs these kernels: %v", err)
			}
			require.Equal(t, backend, Active())
		})
	}
}
