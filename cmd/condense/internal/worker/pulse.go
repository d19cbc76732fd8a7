package worker

import (
	"io"
	"sync/atomic"
	"time"
)

const pulseInterval = 100 * time.Millisecond

// pulse announces an offset of 0 now and then during a long call. Python handles a signal only once
// its read returns, and on Windows, or if another thread got the signal, nothing else would end that read.
type pulse struct {
	timer   *time.Timer
	running atomic.Bool
}

func newPulse(replies io.Writer) *pulse {
	p := new(pulse)
	p.timer = time.AfterFunc(time.Hour, func() {
		if p.running.Load() {
			_, _ = replies.Write(make([]byte, 8)) // the reply will fail too
			p.timer.Reset(pulseInterval)
		}
	})
	return p
}

func (p *pulse) start() {
	p.running.Store(true)
	p.timer.Reset(pulseInterval)
}

// stop may let one more pulse through, which the caller skips in its next call.
func (p *pulse) stop() { p.running.Store(false) }
