package main

import (
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
)

// progressDelay keeps a bar from flashing during short work.
const progressDelay = 250 * time.Millisecond

// progress is a bar on stderr, drawn only if that is a terminal. It is safe for
// concurrent use.
type progress struct {
	mu      sync.Mutex
	console *console
	bar     *progressbar.ProgressBar // nil until it is first drawn
	start   time.Time
	label   string
	count   int64
	total   int64
}

// startProgress starts a bar of total steps, or a spinner if total is not
// positive. Call done before printing anything else.
func (c *console) startProgress(label string, total int64) *progress {
	if total <= 0 {
		total = -1
	}
	return &progress{console: c, start: time.Now(), label: label, total: total}
}

// spin shows a spinner during work that reports no steps, until stop is called.
func (c *console) spin(label string) (stop func()) {
	p, stopped := c.startProgress(label, 0), make(chan struct{})
	var spinner sync.WaitGroup
	spinner.Go(func() {
		defer p.done()
		for tick := time.Tick(progressDelay / 2); c.showProgress; p.add(1) {
			select {
			case <-tick:
			case <-stopped:
				return
			}
		}
	})
	return func() { close(stopped); spinner.Wait() }
}

func (p *progress) add(steps int64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.count += steps
	p.draw()
}

func (p *progress) describe(label string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.label = label
	if p.bar != nil {
		p.bar.Describe(printable(label))
	}
	p.draw()
}

// done erases the bar. It may be called again.
func (p *progress) done() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.bar != nil {
		_ = p.bar.Clear() // a bar that cannot be drawn harms nothing
		p.bar = nil
	}
}

func (p *progress) draw() {
	if !p.console.showProgress || time.Since(p.start) < progressDelay {
		return
	}
	if p.bar == nil {
		p.bar = progressbar.NewOptions64(p.total,
			progressbar.OptionSetWriter(p.console.stderr),
			progressbar.OptionSetDescription(printable(p.label)),
			progressbar.OptionSetWidth(20),
			progressbar.OptionSetPredictTime(false),
			progressbar.OptionSetElapsedTime(false),
			progressbar.OptionSetSpinnerChangeInterval(0),
			progressbar.OptionThrottle(100*time.Millisecond),
			progressbar.OptionClearOnFinish())
	}
	_ = p.bar.Set64(p.count)
}
