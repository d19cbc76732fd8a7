// Command condense-beam fits the values in a set of files on an Apache Beam runner, and writes
// the codebook as JSON.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	_ "github.com/condense-go/condense/beam/internal/cloud" // gs:// and s3://
)

// Exit statuses, as those of condense.
const (
	failed      = 1
	misused     = 2
	interrupted = 130
)

func main() {
	o := declareFlags(flag.CommandLine)
	o.patterns = parseAnywhere(flag.CommandLine, os.Args[1:])
	beam.Init() // on a worker, this does not return
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	err := run(ctx, o)
	_, isUsage := errors.AsType[usageError](err)
	switch {
	case err == nil:
	case ctx.Err() != nil:
		exit(interrupted, errors.New("interrupted"))
	case isUsage:
		exit(misused, fmt.Errorf("%w; see --help", err))
	default:
		exit(failed, err)
	}
}

func exit(status int, err error) {
	fmt.Fprintln(os.Stderr, "condense-beam:", err)
	os.Exit(status)
}
