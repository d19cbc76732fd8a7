//go:build !unix

package main

import "os"

// Windows reports a closed console, and a shutdown, as SIGTERM.
var fatalSignals []os.Signal

func dieOf(os.Signal) { os.Exit(exitFailure) }
