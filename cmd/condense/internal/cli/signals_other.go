//go:build !unix

package cli

import "os"

// Windows reports a closed console, and a shutdown, as SIGTERM.
var fatalSignals []os.Signal

func dieOf(os.Signal) { os.Exit(exitFailure) }
