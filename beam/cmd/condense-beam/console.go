package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/apache/beam/sdks/v2/go/pkg/beam/log"
	"golang.org/x/term"
)

// consoleLog shows warnings, and on a terminal the end of each pass. It leaves out the runner's
// account of its graph.
type consoleLog struct{}

func (consoleLog) Log(_ context.Context, severity log.Severity, _ int, message string) {
	isProgress := strings.HasPrefix(message, "pass ") && term.IsTerminal(int(os.Stderr.Fd()))
	if severity >= log.SevWarn || isProgress {
		fmt.Fprintln(os.Stderr, "condense-beam:", message)
	}
}

// cause returns a failed job's error without the steps that the direct runner lists above it.
func cause(err error, runner string) error {
	const marker = "] failed:\n"
	at := strings.LastIndex(err.Error(), marker)
	if runner != privateRunner || at < 0 {
		return err
	}
	return errors.New(strings.TrimSpace(err.Error()[at+len(marker):]))
}
