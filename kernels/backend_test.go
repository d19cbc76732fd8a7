package kernels

import (
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/cpu"
)

// secondOpinion says, by another library than the product's, whether the CPU has each feature.
var secondOpinion = map[string]bool{
	"AVX":  cpu.X86.HasAVX,
	"AVX2": cpu.X86.HasAVX2,
	"BMI1": cpu.X86.HasBMI1,

	"BMI2":     cpu.X86.HasBMI2,
	"POPCNT":   cpu.X86.HasPOPCNT,
	"AVX512F":  cpu.X86.HasAVX512F,
	"AVX512BW": cpu.X86.HasAVX512BW,
	"AVX512DQ": cpu.X86.HasAVX512DQ,
	"AVX512VL": cpu.X86.HasAVX512VL,
}

// A lost backend must not pass unnoticed.
func TestBackendsMatchTheCPU(t *testing.T) {
	var want []Backend
	for _, b := range backends {
		runs := true
		for _, feature := range b.features {
			require.Contains(t, secondOpinion, feature)
			runs = runs && hasAssembly && secondOpinion[feature]
		}
		if runs {
			want = append(want, b.name)
		}
	}
	require.Equal(t, want, Detected().Backends)
	if expected := os.Getenv("CONDENSE_TEST_BACKEND"); expected != "" {
		require.Equal(t, Backend(expected), Active())
	}
}

func TestBackendsAscendFromGeneric(t *testing.T) {
	require.Equal(t, backendSpec{name: Generic}, backends[0])
	for i, b := range backends[1:] {
		require.Greater(t, b.level, backends[i].level, b.name)
		require.NotEmpty(t, b.features, b.name)
	}
}

func TestBackendNeedsEachOfItsFeatures(t *testing.T) {
	for _, b := range backends {
		m := detect("", append([]string{"UNNEEDED"}, b.features...))
		require.Equal(t, b.name, m.Backends[len(m.Backends)-1])
		require.ElementsMatch(t, b.features, m.Features)
		for i := range b.features {
			fewer := slices.Delete(slices.Clone(b.features), i, i+1)
			require.NotContains(t, detect("", fewer).Backends, b.name)
		}
	}
}

func TestOverride(t *testing.T) {
	defer func(was string) { _ = choose(was) }(machine.Override)
	fastest := machine.Backends[len(machine.Backends)-1]

	require.NoError(t, choose(" Generic"))
	require.Equal(t, Generic, Active())
	require.ErrorContains(t, choose("abacus"), `"abacus"`)
	require.Equal(t, fastest, Active())
	for _, b := range backends {
		err := choose(string(b.name))
		if slices.Contains(machine.Backends, b.name) {
			require.NoError(t, err)
			require.Equal(t, b.name, Active())
		} else {
			require.Error(t, err)
			require.Equal(t, fastest, Active())
		}
	}
}

// The tests run on each backend that was detected. This names the others in the list of skipped tests.
func TestEveryBackendIsTested(t *testing.T) {
	defer restore(t, Active())
	for _, b := range backends {
		t.Run(string(b.name), func(t *testing.T) {
			if err := Use(b.name); err != nil {
				t.Skipf("no test runs these kernels: %v", err)
			}
			require.Equal(t, b.name, Active())
		})
	}
}
