package console

import (
	"cmp"
	"time"

	"github.com/schollz/progressbar/v3"

	"github.com/condense-go/condense/cmd/condense/internal/show"
	"github.com/condense-go/condense/files"
)

const (
	// meterDelay keeps a bar from flashing during short work.
	meterDelay = 250 * time.Millisecond
	meterTick  = 100 * time.Millisecond
)

// Meter shows progress on stderr, if that is a terminal: as a bar, or as a spinner where the
// total is not known. It is safe for concurrent use.
type Meter struct {
	console *Console
	stop    chan struct{}
	// The console's screen guards these.
	now files.Progress
	bar *progressbar.ProgressBar // nil unless it is on the screen
}

// StartMeter starts a spinner. Stop it before printing the report.
func (c *Console) StartMeter(label string) *Meter {
	m := &Meter{console: c, stop: make(chan struct{}), now: files.Progress{Stage: label}}
	c.screen.Lock()
	defer c.screen.Unlock()
	if c.showProgress {
		c.meter = m
		go m.keepDrawing()
	}
	return m
}

// Show sets what the meter shows next.
func (m *Meter) Show(p files.Progress) {
	m.console.screen.Lock()
	defer m.console.screen.Unlock()
	if p.Total != m.now.Total || p.Done < m.now.Done {
		m.erase()
	}
	m.now = p
}

// Label shows a spinner with a new label.
func (m *Meter) Label(label string) { m.Show(files.Progress{Stage: label}) }

// Stop erases the meter. It may be called again.
func (m *Meter) Stop() {
	m.console.screen.Lock()
	defer m.console.screen.Unlock()
	m.erase()
	if m.console.meter == m {
		m.console.meter = nil
		close(m.stop)
	}
}

func (m *Meter) keepDrawing() {
	for wait := meterDelay; ; wait = meterTick {
		select {
		case <-m.stop:
			return
		case <-time.After(wait):
			m.draw()
		}
	}
}

// draw ignores errors: a bar that cannot be drawn harms nothing.
func (m *Meter) draw() {
	m.console.screen.Lock()
	defer m.console.screen.Unlock()
	if m.console.meter != m {
		return
	}
	if m.bar == nil {
		m.bar = progressbar.NewOptions64(cmp.Or(m.now.Total, -1),
			progressbar.OptionSetWriter(m.console.Stderr),
			progressbar.OptionSetWidth(20),
			progressbar.OptionSetPredictTime(false),
			progressbar.OptionSetElapsedTime(false),
			progressbar.OptionSetSpinnerChangeInterval(0),
			progressbar.OptionClearOnFinish())
	}
	m.bar.Describe(show.Printable(m.now.Stage))
	if m.now.Total == 0 {
		_ = m.bar.Add(1)
	} else {
		_ = m.bar.Set64(m.now.Done)
	}
}

// erase takes a nil Meter too. The caller holds the screen.
func (m *Meter) erase() {
	if m != nil && m.bar != nil {
		_ = m.bar.Clear()
		m.bar = nil
	}
}
