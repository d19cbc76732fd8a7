//go:build unix

package cli

import (
	"os"
	"os/signal"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// fatalSignals are those beside Ctrl-C and SIGTERM that end a Go program when they are sent to it.
var fatalSignals = func() (signals []os.Signal) {
	for name := range strings.FieldsSeq("HUP QUIT ABRT ILL TRAP SYS BUS FPE SEGV STKFLT EMT") {
		if number := unix.SignalNum("SIG" + name); number != 0 {
			signals = append(signals, number)
		}
	}
	return signals
}()

// dieOf lets a signal that was caught do what it would have done.
func dieOf(s os.Signal) {
	signal.Reset(s)
	_ = syscall.Kill(os.Getpid(), s.(syscall.Signal)) // a process may always signal itself
}
