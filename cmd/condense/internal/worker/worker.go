// Package worker is the hidden command that serves the calls of the Python package. Its protocol is
// private to the two, which are built and installed together.
//
// A request and its reply are each a list of parts in a file that both processes map. A request's first part
// is JSON, as is a reply's last. The others are arrays, paths and codebooks. The pipes only say that a
// list is ready.
package worker

import (
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"os"

	"github.com/condense-go/condense/cmd/condense/internal/kind"
	"github.com/condense-go/condense/internal/wholefile"
)

// Command is "condense worker". Its arguments are inherited descriptors, or handles on Windows.
type Command struct {
	Requests uint64 `arg:"" help:"The pipe that announces requests."`
	Replies  uint64 `arg:"" help:"The pipe that announces replies."`
	Lifeline uint64 `arg:"" help:"A pipe whose end stops the worker, even in a call."`
	Memory   uint64 `arg:"" help:"The file that holds requests and replies."`

	kinds []kind.Kind
}

// New returns the command for these kinds of model.
func New(kinds []kind.Kind) Command { return Command{kinds: kinds} }

// Help is the text under the usage.
func (*Command) Help() string {
	return `The Python package starts this itself.

Examples:

	python -c 'import condense; print(condense.fit([2, 3, 7, 8, 19], 2).levels)'`
}

// Run serves until the pipes are closed.
func (cmd *Command) Run(ctx context.Context) error {
	go exitWith(os.NewFile(uintptr(cmd.Lifeline), "lifeline"))
	s := newServer(cmd.kinds, os.NewFile(uintptr(cmd.Memory), "shared memory"))
	return s.serve(ctx, os.NewFile(uintptr(cmd.Requests), "requests"), os.NewFile(uintptr(cmd.Replies), "replies"))
}

// exitWith ends the program, and removes its unfinished files, once nobody holds the pipe's other end.
func exitWith(lifeline io.Reader) {
	_, _ = io.Copy(io.Discard, lifeline) // an error is an end too
	wholefile.Abandon()
	os.Exit(0)
}

// serve answers each announcement of 8 bytes: the offset at which the list of parts ends.
// A request's list starts at 0, and its reply's where that ends.
func (s *server) serve(ctx context.Context, requests io.Reader, replies io.Writer) error {
	var word [8]byte
	pulse := newPulse(replies)
	for {
		_, err := io.ReadFull(requests, word[:])
		if err == io.EOF {
			return nil
		}
		if err != nil {
			return err
		}
		parts, err := s.memory.receive(binary.LittleEndian.Uint64(word[:]))
		if err != nil {
			return fmt.Errorf("reading a request: %w", err)
		}
		pulse.start()
		err = s.answer(ctx, parts)
		pulse.stop()
		if err != nil {
			return err
		}
		binary.LittleEndian.PutUint64(word[:], uint64(s.memory.end))
		if _, err := replies.Write(word[:]); err != nil {
			return nil // the caller has gone, or was interrupted
		}
	}
}
