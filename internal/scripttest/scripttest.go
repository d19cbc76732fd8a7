// Package scripttest holds the commands that test scripts use beside testscript's own.
// It knows nothing of the program under test, so a renamed key or flag cannot hide in it.
package scripttest

import (
	"errors"
	"os/exec"
	"strconv"

	"github.com/rogpeppe/go-internal/testscript"
)

// Commands returns the commands by name.
func Commands() map[string]func(ts *testscript.TestScript, negated bool, args []string) {
	return map[string]func(*testscript.TestScript, bool, []string){
		"exits":       exits,
		"json":        matchesJSON,
		"npy":         writeNPY,
		"safetensors": writeSafetensors,
	}
}

// exits runs a program, and demands an exit status:
//
//	exits STATUS PROGRAM [ARGUMENT...]
func exits(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) < 2 {
		ts.Fatalf("usage: exits STATUS PROGRAM [ARGUMENT...]")
	}
	want, err := strconv.Atoi(args[0])
	ts.Check(err)
	got := 0
	err = ts.Exec(args[1], args[2:]...)
	if failure, ok := errors.AsType[*exec.ExitError](err); ok {
		got = failure.ExitCode()
	} else {
		ts.Check(err)
	}
	if got != want {
		ts.Fatalf("the exit status is %d, not %d", got, want)
	}
}
