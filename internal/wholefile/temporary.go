package wholefile

import (
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"sync"
)

// temporary is a file or folder that must not outlive the program unless it is kept.
type temporary struct {
	path string
	file *os.File // if it is open
}

// temporaries lists those of the whole program, oldest first, so that a signal can remove them.
// A commit holds the lock, so a signal finds all its files in place or none.
var temporaries struct {
	sync.Mutex
	list      []*temporary
	abandoned bool
}

// ErrAbandoned is the error of any writing that goes on after [Abandon].
var ErrAbandoned = errors.New("the program is ending")

// Abandon removes every temporary file and folder, and lets no other be made or committed.
// A program calls it when it is about to end in the middle of its work.
func Abandon() {
	temporaries.Lock()
	defer temporaries.Unlock()
	temporaries.abandoned = true
	for _, t := range slices.Backward(temporaries.list) {
		t.erase()
	}
	temporaries.list = nil
}

// makeTemporary lists what create makes at path.
func makeTemporary(path string, create func() (*os.File, error)) (*temporary, error) {
	temporaries.Lock()
	defer temporaries.Unlock()
	if temporaries.abandoned {
		return nil, ErrAbandoned
	}
	file, err := create()
	if err != nil {
		return nil, err
	}
	t := &temporary{path, file}
	temporaries.list = append(temporaries.list, t)
	return t, nil
}

func temporaryName(dir string) string { return filepath.Join(dir, ".condense-"+rand.Text()+".tmp") }

func temporaryFile(dir string, mode os.FileMode) (*temporary, error) {
	path := temporaryName(dir)
	return makeTemporary(path, func() (*os.File, error) {
		return os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_EXCL, mode)
	})
}

// erase can fail only harmlessly: after a commit, or on a folder that holds others' files.
func (t *temporary) erase() {
	if t.file != nil {
		_ = t.file.Close()
	}
	_ = os.Remove(t.path)
}

// keep takes t off the list, and reports whether it was there. The caller holds the lock.
func (t *temporary) keep() bool {
	at := slices.Index(temporaries.list, t)
	if at >= 0 {
		temporaries.list = slices.Delete(temporaries.list, at, at+1)
	}
	return at >= 0
}

// remove erases t, unless it is nil, kept or gone.
func (t *temporary) remove() {
	temporaries.Lock()
	defer temporaries.Unlock()
	if t.keep() {
		t.erase()
	}
}

// Scratch returns a private file in the system's temporary folder, and what discards it.
func Scratch() (file *os.File, discard func(), err error) {
	t, err := temporaryFile(os.TempDir(), 0o600)
	if err != nil {
		return nil, nil, err
	}
	_ = os.Remove(t.path) // where an open file can be removed, not even a kill leaves it behind
	return t.file, t.remove, nil
}
