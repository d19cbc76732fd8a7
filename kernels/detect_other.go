//go:build !amd64 || purego

package kernels

const hasAssembly = false

func detect() Machine { return Machine{Backends: []Backend{Generic}} }
