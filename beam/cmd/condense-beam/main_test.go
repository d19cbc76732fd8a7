package main

import (
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/condense-go/condense/beam/internal/nettest"
)

// isolatedTests runs the tests in a network of their own. The command, which they start, inherits that.
type isolatedTests struct{ *testing.M }

func (m isolatedTests) Run() int { return nettest.Run(m.M) }

func TestMain(m *testing.M) {
	testscript.Main(isolatedTests{m}, map[string]func(){"condense-beam": main})
}

func TestOnTheDefaultRunner(t *testing.T) {
	testscript.Run(t, testscript.Params{Files: []string{"testdata/command.txtar"}})
}

func TestOnPrism(t *testing.T) {
	nettest.Require(t)
	testscript.Run(t, testscript.Params{Files: []string{"testdata/prism.txtar"}})
}
