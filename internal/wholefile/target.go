// Package wholefile decides where an output goes, and writes files whole or not at all:
// the bytes go to a temporary file beside the target, which takes its place once complete.
package wholefile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
)

// maxLinks is as many symbolic links as Linux follows in one path.
const maxLinks = 40

// noDescriptor is the descriptor of a target that names none of this process.
const noDescriptor = -1

// Target is where an output goes: a file to put in place, or a stream to write through.
type Target struct {
	// Path is as the caller spelt it.
	Path string

	resolved   string // with every link followed
	descriptor int
	stream     bool
	// What is there now, or else the folder in which the file will be new.
	info, folder fs.FileInfo
}

// Resolve finds what a path leads to, and changes nothing. It follows symbolic links, also
// one whose target does not exist yet.
func Resolve(path string) (*Target, error) {
	t := &Target{Path: path, descriptor: noDescriptor}
	if err := t.resolve(); err != nil {
		return nil, named(path, err)
	}
	return t, nil
}

func (t *Target) resolve() error {
	if t.Path == "" {
		return errors.New("the output's name is empty")
	}
	info, err := os.Stat(t.Path)
	switch {
	case err == nil && info.IsDir():
		return errors.New("is a folder")
	case err == nil:
		t.info, t.stream = info, !info.Mode().IsRegular()
	case !errors.Is(err, fs.ErrNotExist):
		return err
	}
	if err := t.followLinks(); err != nil || t.info != nil {
		return err
	}
	t.folder, err = os.Stat(filepath.Dir(t.resolved))
	return err
}

// followLinks takes one link at a time, since one that names an open descriptor must not be
// followed to its file. No path is cleaned before its links are gone: link/.. is not ".".
func (t *Target) followLinks() error {
	path := t.Path
	for range maxLinks {
		dir, name := filepath.Split(path)
		dir, err := filepath.EvalSymlinks(dir + ".")
		if err != nil {
			return err
		}
		t.resolved = filepath.Join(dir, name)
		if isDescriptor, err := t.findDescriptor(dir, name); isDescriptor {
			return err
		}
		linked, isLink := followLink(dir+string(filepath.Separator), name)
		if !isLink {
			return nil
		}
		path = linked
	}
	return errors.New("too many levels of symbolic links")
}

// followLink returns the path that a symbolic link holds. The folder is empty or ends in a separator.
func followLink(dir, name string) (path string, isLink bool) {
	path, err := os.Readlink(dir + name)
	if err != nil || filepath.IsAbs(path) {
		return path, err == nil
	}
	return dir + path, true
}

// TakesAnyOrder reports whether the target can be written at any offset.
func (t *Target) TakesAnyOrder() bool { return !t.stream || t.isNull() }

// IsStream reports whether the target is an open descriptor, a pipe or a device. What is
// written there cannot be taken back.
func (t *Target) IsStream() bool { return t.stream }

// Is reports whether the target is the file with this description, under whatever name.
func (t *Target) Is(info fs.FileInfo) bool {
	return sameFile(t.info, info)
}

// IsStdout reports whether the target is the standard output, which info describes.
func (t *Target) IsStdout(info fs.FileInfo) bool {
	return t.descriptor == 1 || t.Is(info) && !t.isNull()
}

// Clashes reports whether two outputs would land in one place.
func (t *Target) Clashes(other *Target) bool {
	if t.info != nil || other.info != nil {
		return t.Is(other.info) && !t.isNull()
	}
	return os.SameFile(t.folder, other.folder) && filepath.Base(t.resolved) == filepath.Base(other.resolved)
}

func (t *Target) isNull() bool {
	null, err := os.Stat(os.DevNull)
	return err == nil && t.Is(null)
}

// Check says early, before long work, whether the target can be written. It changes nothing.
func (t *Target) Check() error {
	if t.stream {
		return nil // opening a pipe would wait for its reader
	}
	var batch Batch
	defer batch.Discard()
	_, err := batch.Create(t)
	return err
}

// openStream never truncates: a file behind a descriptor keeps what it held.
func (t *Target) openStream() (*os.File, error) {
	switch {
	case t.descriptor != noDescriptor:
		return duplicate(t.descriptor, t.Path)
	case t.info.Mode().IsRegular(): // behind another process's descriptor
		return os.OpenFile(t.Path, os.O_WRONLY|os.O_APPEND, 0)
	}
	return os.OpenFile(t.Path, os.O_WRONLY, 0)
}

// named puts the caller's path in place of a temporary or resolved one.
func named(path string, err error) error {
	switch inner := err.(type) { //nolint:errorlint // a joined error must stay whole
	case *fs.PathError:
		err = inner.Err
	case *os.LinkError:
		err = inner.Err
	}
	return fmt.Errorf("writing %s: %w", path, err)
}

// sameFile takes nil too. Windows gives pipes and devices no identity, so os.SameFile finds them all equal.
func sameFile(a, b fs.FileInfo) bool {
	if a == nil || b == nil || runtime.GOOS == "windows" && a.Mode()&(fs.ModeNamedPipe|fs.ModeDevice) != 0 {
		return false
	}
	return os.SameFile(a, b)
}

// IsFolder reports whether an output's path is that of a folder, or ends as one.
func IsFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir() || path != "" && os.IsPathSeparator(path[len(path)-1])
}
