package main

import (
	"cmp"
	"fmt"
	"runtime"
	"strings"

	"github.com/condense-go/condense/kernels"
)

type cpuCommand struct {
	JSON bool `help:"Print JSON."`
}

func (*cpuCommand) Help() string {
	return `CONDENSE_CPU=generic|avx2 overrides the choice. Fits give the same bits with either.

Examples:

	condense cpu
	CONDENSE_CPU=generic condense cpu --json`
}

// machineReport describes where the program runs.
type machineReport struct {
	CPU      string            `json:"cpu"`
	Platform string            `json:"platform"`
	Threads  int               `json:"threads"`
	Features []string          `json:"features"`
	Backends []kernels.Backend `json:"backends"`
	Override string            `json:"override"`
	Kernels  kernels.Backend   `json:"kernels"`
}

func describeMachine() machineReport {
	m := kernels.Detected()
	return machineReport{
		CPU:      m.CPU,
		Platform: runtime.GOOS + "/" + runtime.GOARCH,
		Threads:  runtime.GOMAXPROCS(0),
		Features: append([]string{}, m.Features...),
		Backends: m.Backends,
		Override: m.Override,
		Kernels:  kernels.Active(),
	}
}

func (m machineReport) name() string { return cmp.Or(m.CPU, m.Platform) }

func (cmd *cpuCommand) Run(c *console) error {
	m := describeMachine()
	if cmd.JSON {
		return c.printJSON(m)
	}
	reason := "the fastest here"
	if strings.TrimSpace(m.Override) != "" {
		reason = "set by CONDENSE_CPU"
	}
	t := newTable()
	t.add("cpu", cmp.Or(m.CPU, "not examined: this build has no assembly"))
	t.add("platform", m.Platform)
	t.add("threads", m.Threads)
	t.add("features", cmp.Or(strings.Join(m.Features, " "), "none that the kernels use"))
	t.add("backends", strings.Trim(fmt.Sprint(m.Backends), "[]"))
	t.add("kernels", fmt.Sprintf("%s (%s)", m.Kernels, reason))
	c.printTable(t)
	return nil
}
