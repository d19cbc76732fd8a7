package cli

import (
	"context"
	"os"
	"os/signal"
	"sync"
	"syscall"
	"time"

	"github.com/condense-go/condense/cmd/condense/internal/console"
	"github.com/condense-go/condense/internal/wholefile"
)

// grace is how long an interrupted command has to end by itself. One that is blocked, or in a
// step that does not look at its context, is then ended from outside.
const grace = 250 * time.Millisecond

var interruptSignals = []os.Signal{os.Interrupt, syscall.SIGTERM}

// exiting is locked for good by whoever decides how the program ends. A command that fails because
// a signal took its files away must not exit before that signal does its work.
var exiting sync.Mutex

// watchSignals returns a context that Ctrl-C or SIGTERM cancels. Any signal that ends the
// program first removes its temporary files.
func watchSignals(c *console.Console) context.Context {
	// With this, a write to a closed pipe returns an error, and does not kill.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	interrupts, others := make(chan os.Signal, 1), make(chan os.Signal, 1)
	signal.Notify(interrupts, interruptSignals...)
	for _, s := range fatalSignals {
		if !signal.Ignored(s) { // as SIGHUP is under nohup
			signal.Notify(others, s)
		}
	}
	ctx, cancel := context.WithCancel(context.Background())
	go func() {
		<-interrupts
		cancel()
		wholefile.Abandon()
		signal.Reset(interruptSignals...) // a second one kills at once
		time.Sleep(grace)
		time.AfterFunc(grace, func() { os.Exit(exitInterrupted) }) // stderr may be blocked too
		c.NoteInterrupt()
		os.Exit(exitInterrupted)
	}()
	go func() {
		s := <-others
		exiting.Lock()
		cancel()
		wholefile.Abandon()
		dieOf(s)
	}()
	return ctx
}

// dieOfClosedPipe ends the program quietly by SIGPIPE. Go raises that only in a write to stdout.
func dieOfClosedPipe() {
	signal.Reset(syscall.SIGPIPE)
	_, _ = os.Stdout.WriteString("\n")
}
