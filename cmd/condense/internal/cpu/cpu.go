// Package cpu is the command that shows the processor and the kernels chosen for it.
package cpu

import (
	"cmp"
	"fmt"
	"runtime"
	"strings"

	"github.com/condense-go/condense/cmd/condense/internal/console"
	"github.com/condense-go/condense/cmd/condense/internal/show"
	"github.com/condense-go/condense/kernels"
)

// Command is "condense cpu".
type Command struct {
	JSON bool `help:"Print JSON."`
}

// Help is the text under the usage.
func (*Command) Help() string {
	return `CONDENSE_CPU=generic|avx2|avx512 overrides the choice. Fits give the same bits with each.

Examples:

	condense cpu
	CONDENSE_CPU=generic condense cpu --json`
}

// Machine describes where the program runs.
type Machine struct {
	CPU      string            `json:"cpu"`
	Platform string            `json:"platform"`
	Threads  int               `json:"threads"`
	Features []string          `json:"features"`
	Backends []kernels.Backend `json:"backends"`
	Override string            `json:"override"`
	Kernels  kernels.Backend   `json:"kernels"`
}

// Describe returns this machine.
func Describe() Machine {
	m := kernels.Detected()
	return Machine{
		CPU:      m.CPU,
		Platform: runtime.GOOS + "/" + runtime.GOARCH,
		Threads:  runtime.GOMAXPROCS(0),
		Features: append([]string{}, m.Features...),
		Backends: m.Backends,
		Override: m.Override,
		Kernels:  kernels.Active(),
	}
}

// Name is that of the processor or, if it is not known, of the platform.
func (m Machine) Name() string { return cmp.Or(m.CPU, m.Platform) }

// Run prints the machine.
func (cmd *Command) Run(c *console.Console) error {
	m := Describe()
	if cmd.JSON {
		return c.PrintJSON(m)
	}
	reason := "the fastest here"
	if strings.TrimSpace(m.Override) != "" {
		reason = "set by CONDENSE_CPU"
	}
	t := show.NewTable()
	t.Add("cpu", cmp.Or(m.CPU, "not examined: this build has no assembly"))
	t.Add("platform", m.Platform)
	t.Add("threads", m.Threads)
	t.Add("features", cmp.Or(strings.Join(m.Features, " "), "none that the kernels use"))
	t.Add("backends", strings.Trim(fmt.Sprint(m.Backends), "[]"))
	t.Add("kernels", fmt.Sprintf("%s (%s)", m.Kernels, reason))
	c.PrintTable(t)
	return nil
}
