// Package wholefile writes files whole or not at all: the bytes go to a
// temporary file beside the target, which takes its place once complete.
package wholefile

import (
	"bufio"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/natefinch/atomic"
)

// Write replaces the file at path with what fill writes, unless fill fails.
func Write(path string, fill func(io.Writer) error) error {
	var batch Batch
	defer batch.Discard()
	if err := batch.Write(path, fill); err != nil {
		return err
	}
	return batch.Commit()
}

// Check says early, before long work, whether a file can be written at path.
// It changes nothing.
func Check(path string) error {
	if isStream(path) {
		return nil // opening a pipe would wait for its reader
	}
	var batch Batch
	defer batch.Discard()
	_, err := batch.Create(path)
	return err
}

// Batch stages files that appear together or not at all. The zero Batch is
// ready to use; defer its Discard.
type Batch struct {
	files []*staged
}

type staged struct {
	*os.File
	path   string // as the caller spelt it
	target string // with links followed; empty for a stream, which is written in place
	backup string
}

// Create stages an unbuffered file, which the Batch closes. A file that it
// replaces keeps its permissions, and a symbolic link stays one. A device or
// pipe, such as /dev/null, is written directly.
func (b *Batch) Create(path string) (*os.File, error) {
	file, err := stage(path)
	if err != nil {
		return nil, named(path, err)
	}
	b.files = append(b.files, file)
	return file.File, nil
}

// Write stages a file with what fill writes to a buffered writer.
func (b *Batch) Write(path string, fill func(io.Writer) error) error {
	file, err := b.Create(path)
	if err != nil {
		return err
	}
	w := bufio.NewWriterSize(file, 1<<16)
	fillErr := fill(w)
	if err := w.Flush(); err != nil { // also reports any write that failed in fill
		return named(path, err)
	}
	return fillErr
}

// Commit puts every staged file in place, in the order of staging. If one
// cannot be, those before it are put back as they were.
func (b *Batch) Commit() error {
	defer b.Discard()
	for _, file := range b.files {
		if err := file.finish(); err != nil {
			return named(file.path, err)
		}
	}
	for i, file := range b.files {
		if err := file.replace(i < len(b.files)-1); err != nil {
			err = named(file.path, err)
			for _, done := range slices.Backward(b.files[:i]) {
				err = errors.Join(err, done.undo())
			}
			return err
		}
	}
	for _, file := range b.files {
		if file.backup != "" {
			_ = os.Remove(file.backup) // the outputs are whole either way
		}
	}
	return nil
}

// Discard removes whatever is staged and not committed.
func (b *Batch) Discard() {
	for _, file := range b.files {
		_ = file.Close() // both fail harmlessly after a commit
		if file.target != "" {
			_ = os.Remove(file.Name())
		}
	}
	b.files = nil
}

func isStream(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.Mode().IsRegular() && !info.IsDir()
}

func stage(path string) (*staged, error) {
	if path == "" {
		return nil, errors.New("the output's name is empty")
	}
	if isStream(path) {
		file, err := os.OpenFile(path, os.O_WRONLY, 0)
		return &staged{File: file, path: path}, err
	}
	target := path
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		target = resolved
	}
	old, statErr := os.Stat(target)
	switch {
	case statErr == nil && old.IsDir():
		return nil, errors.New("is a folder")
	case statErr != nil && !errors.Is(statErr, fs.ErrNotExist):
		return nil, statErr
	}
	file, err := os.OpenFile(tempName(target), os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o666)
	if err == nil && statErr == nil {
		_ = file.Chmod(old.Mode().Perm()) // some file systems have no permissions
	}
	return &staged{File: file, path: path, target: target}, err
}

func tempName(target string) string {
	dir, _ := filepath.Split(target)
	return dir + ".condense-" + rand.Text() + ".tmp"
}

func (s *staged) finish() error {
	if s.target != "" {
		if err := s.Sync(); err != nil {
			return err
		}
	}
	return s.Close()
}

// replace moves the file into place. If it may have to be undone, the old file
// is first moved aside.
func (s *staged) replace(undoable bool) error {
	if s.target == "" {
		return nil
	}
	if undoable {
		backup := tempName(s.target)
		if err := os.Rename(s.target, backup); err == nil {
			s.backup = backup
		} else if !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	err := atomic.ReplaceFile(s.Name(), s.target)
	if err != nil && s.backup != "" {
		return errors.Join(err, s.undo())
	}
	return err
}

func (s *staged) undo() error {
	switch {
	case s.target == "":
		return nil
	case s.backup == "":
		return os.Remove(s.target)
	}
	return atomic.ReplaceFile(s.backup, s.target)
}

// named puts the caller's path in place of the temporary one.
func named(path string, err error) error {
	if pathErr, ok := err.(*fs.PathError); ok { //nolint:errorlint // a joined error must stay whole
		err = pathErr.Err
	}
	return fmt.Errorf("writing %s: %w", path, err)
}
