//go:build amd64 && !purego

package kernels

import "github.com/klauspost/cpuid/v2"

const hasAssembly = true

func detect() Machine {
	m := Machine{CPU: cpuid.CPU.BrandName, Backends: []Backend{Generic}}
	needed := []cpuid.FeatureID{cpuid.AVX, cpuid.AVX2, cpuid.BMI1}
	for _, feature := range needed {
		if cpuid.CPU.Has(feature) {
			m.Features = append(m.Features, feature.String())
		}
	}
	if len(m.Features) == len(needed) {
		m.Backends = append(m.Backends, AVX2)
	}
	return m
}
