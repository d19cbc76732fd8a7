package main

import (
	"context"
	"io"
	"os"
	"os/signal"
	"syscall"
)

// untilInterrupt returns a context that Ctrl-C or SIGTERM cancels. A second
// signal kills the program at once.
func untilInterrupt() context.Context {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)
	return ctx
}

// await calls f, which may block for ever, and abandons it if ctx ends first.
func await[T any](ctx context.Context, f func() (T, error)) (T, error) {
	var value, zero T
	if err := ctx.Err(); err != nil {
		return zero, err
	}
	done := make(chan error, 1)
	go func() {
		var err error
		value, err = f()
		done <- err
	}()
	select {
	case err := <-done:
		return value, err
	case <-ctx.Done():
		return zero, ctx.Err()
	}
}

// interruptible makes reads from a terminal or pipe end with ctx. A regular
// file never blocks, and stays a file so that it can be read in place.
func interruptible(ctx context.Context, file *os.File) io.Reader {
	if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
		return file
	}
	return &waitingReader{ctx: ctx, file: file}
}

type waitingReader struct {
	ctx    context.Context
	file   *os.File
	buffer [1 << 16]byte // an abandoned read must not write to the caller's
}

func (r *waitingReader) Read(p []byte) (int, error) {
	buffer := r.buffer[:min(len(p), len(r.buffer))]
	n, err := await(r.ctx, func() (int, error) { return r.file.Read(buffer) })
	return copy(p, buffer[:n]), err
}
