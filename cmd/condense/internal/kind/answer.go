package kind

import (
	"context"
	"io"

	"github.com/condense-go/condense/cmd/condense/internal/console"
)

// Questions is the input of predict. It flushes the output before each read, so that a
// program can ask one question at a time.
type Questions struct {
	// BeforeWaiting, if set, prints the answers that a kind has put off.
	BeforeWaiting func() error

	console *console.Console
	input   io.Reader
	// mayWait is set if the input is no regular file, so that whoever writes it may wait for each answer.
	mayWait bool
}

func (q *Questions) Read(p []byte) (int, error) {
	if q.mayWait && q.BeforeWaiting != nil {
		if err := q.BeforeWaiting(); err != nil {
			return 0, err
		}
	}
	if err := q.console.Flush(); err != nil {
		return 0, err
	}
	return q.input.Read(p)
}

// AnswerBlank answers an empty line in a format that has no place for one, if anyone may be waiting.
func (q *Questions) AnswerBlank() {
	if q.mayWait {
		q.console.Printf("\n")
	}
}

// Answer calls answer with the job's input, and names that in an error.
func (job Job) Answer(ctx context.Context, c *console.Console, answer func(*Questions) error) error {
	info := c.InfoOf(job.Input)
	return c.ReadStream(ctx, job.Input, func(r io.Reader) error {
		return answer(&Questions{console: c, input: r, mayWait: info == nil || !info.Mode().IsRegular()})
	})
}
