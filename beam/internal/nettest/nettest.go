// Package nettest runs tests in a network namespace of their own. Prism listens on every
// interface, and cannot be told otherwise.
package nettest

import (
	"os"
	"testing"
)

// notIsolated is why the tests share the machine's network, or nil.
var notIsolated error

// Run is [testing.M.Run] in a network namespace, where one can be made.
func Run(m *testing.M) int {
	status, err := isolate()
	if status >= 0 {
		return status
	}
	notIsolated = err
	return m.Run()
}

// Require skips a test unless it has its own network. In CI it fails the test instead.
func Require(t testing.TB) {
	t.Helper()
	if notIsolated == nil {
		return
	}
	if os.Getenv("CI") != "" {
		t.Fatalf("no network namespace: %v", notIsolated)
	}
	t.Skipf("no network namespace: %v", notIsolated)
}
