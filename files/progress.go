package files

import (
	"runtime"
	"sync"
)

// Progress says how far a job has come. A job calls the function that takes it from one goroutine at a time.
type Progress struct {
	// Stage is a few words, such as "reading" or "pass 2".
	Stage string
	// Done counts up to Total, in a unit of the stage's own. Total is 0 if it is not known.
	Done, Total int64
}

// stage reports the progress of one stage. It is safe for concurrent use.
type stage struct {
	mu     sync.Mutex
	report func(Progress) // may be nil
	now    Progress
}

func startStage(report func(Progress), name string, total int64) *stage {
	s := &stage{report: report, now: Progress{Stage: name, Total: total}}
	s.add(0)
	return s
}

// add takes a nil stage too.
func (s *stage) add(steps int64) {
	if s == nil || s.report == nil {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.now.Done += steps
	s.report(s.now)
}

// threadCount resolves a setting, in which 0 means all that Go may use.
func threadCount(setting int) int {
	if setting < 1 {
		return runtime.GOMAXPROCS(0)
	}
	return setting
}
