package wholefile

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/natefinch/atomic"
)

// Batch stages files that appear together or not at all. The zero Batch is
// ready to use; defer its Discard.
type Batch struct {
	files   []*File
	folders []*temporary
}

// File is a staged file, or a stream. Its errors name the target.
type File struct {
	target *Target
	file   *os.File
	// Both are nil for a stream. The backup is a second name for the file that is replaced.
	staged, backup *temporary
}

// Create stages an unbuffered file, which the Batch closes. A file that it replaces keeps
// its permissions, and a symbolic link stays one. A stream is written directly.
func (b *Batch) Create(target *Target) (*File, error) {
	f := &File{target: target}
	if err := f.open(); err != nil {
		return nil, f.named(err)
	}
	b.files = append(b.files, f)
	return f, nil
}

func (f *File) open() (err error) {
	if f.target.stream {
		f.file, err = f.target.openStream()
		return err
	}
	f.staged, err = f.stageBeside()
	if err == nil {
		f.file = f.staged.file
	}
	return err
}

// stageBeside makes a temporary file with the permissions that the target has or would get.
func (f *File) stageBeside() (*temporary, error) {
	if f.target.info == nil {
		return temporaryFile(filepath.Dir(f.target.resolved), 0o666)
	}
	t, err := temporaryFile(filepath.Dir(f.target.resolved), 0o600)
	if err == nil {
		_ = t.file.Chmod(f.target.info.Mode().Perm()) // some file systems have no permissions
	}
	return t, err
}

func (f *File) named(err error) error {
	if err == nil {
		return nil
	}
	return named(f.target.Path, err)
}

func (f *File) Write(p []byte) (int, error) {
	n, err := f.file.Write(p)
	return n, f.named(err)
}

// WriteAt needs a target that [Target.TakesAnyOrder].
func (f *File) WriteAt(p []byte, offset int64) (int, error) {
	n, err := f.file.WriteAt(p, offset)
	return n, f.named(err)
}

// Fd lets a caller ask whether the file is a terminal.
func (f *File) Fd() uintptr { return f.file.Fd() }

// MakeFolder is os.MkdirAll, but follows a link whose target is new, and the new
// folders stay only if the batch is committed.
func (b *Batch) MakeFolder(path string) error {
	path = strings.TrimRight(filepath.FromSlash(path), string(filepath.Separator))
	_, err := os.Stat(path + string(filepath.Separator) + ".")
	if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	parent, name := filepath.Split(path)
	if name == "" { // a drive that is not there
		return err
	}
	if linked, isLink := followLink(parent, name); isLink {
		return b.MakeFolder(linked)
	}
	if err := b.MakeFolder(cmp.Or(parent, ".")); err != nil {
		return err
	}
	folder, err := makeTemporary(path, func() (*os.File, error) { return nil, os.Mkdir(path, 0o777) })
	if err == nil {
		b.folders = append(b.folders, folder)
	}
	if errors.Is(err, fs.ErrExist) { // the name is . or ..
		return nil
	}
	return err
}

// Commit puts every staged file in place, in the order of staging. If one cannot be, those
// before it are put back as they were. At every moment each name has its old file or its new one.
func (b *Batch) Commit() error {
	defer b.Discard()
	var staged []*File
	for _, f := range b.files {
		if err := f.finish(); err != nil {
			return f.named(err)
		}
		if f.staged != nil {
			staged = append(staged, f)
		}
	}
	for _, f := range staged[:max(len(staged)-1, 0)] { // the last is never undone
		if err := f.backUp(); err != nil {
			return f.named(err)
		}
	}

	temporaries.Lock()
	defer temporaries.Unlock()
	if temporaries.abandoned {
		return ErrAbandoned
	}
	for i, f := range staged {
		if err := f.replace(staged[:i]); err != nil {
			err = f.named(err)
			for _, done := range slices.Backward(staged[:i]) {
				err = errors.Join(err, done.undo())
			}
			return err
		}
	}
	for _, folder := range b.folders {
		folder.keep()
	}
	return nil
}

// Discard removes whatever is staged and not committed.
func (b *Batch) Discard() {
	for _, f := range b.files {
		_ = f.file.Close() // fails harmlessly after a commit
		f.staged.remove()
		f.backup.remove()
	}
	for _, folder := range slices.Backward(b.folders) {
		folder.remove()
	}
	*b = Batch{}
}

func (f *File) finish() error {
	if f.staged != nil {
		if err := f.file.Sync(); err != nil {
			return err
		}
	}
	return f.file.Close()
}

// link is a variable so that a test can stand in for a file system without hard links.
var link = os.Link

// backUp keeps the old file under a second name, and leaves it its own. Without hard links, it copies.
func (f *File) backUp() (err error) {
	old := f.target.resolved
	path := temporaryName(filepath.Dir(old))
	f.backup, err = makeTemporary(path, func() (*os.File, error) { return nil, link(old, path) })
	if err == nil || errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	source, err := os.Open(old)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	defer func() { _ = source.Close() }() // only read
	f.backup, err = f.stageBeside()
	if err != nil {
		return err
	}
	_, err = io.Copy(f.backup.file, source)
	return errors.Join(err, f.backup.file.Close())
}

// replace moves the file into place, unless that place has turned out to be an earlier
// file's: two new names can be one file where letter case does not count.
func (f *File) replace(earlier []*File) error {
	if now, err := os.Stat(f.target.resolved); err == nil && f.target.info == nil {
		for _, other := range earlier {
			if placed, err := os.Stat(other.target.resolved); err == nil && os.SameFile(now, placed) {
				return errors.New("is the same file as " + other.target.Path)
			}
		}
	}
	return atomic.ReplaceFile(f.staged.path, f.target.resolved)
}

// undo puts the old file back. If it cannot, the backup stays, and the error names it.
func (f *File) undo() error {
	if f.backup == nil {
		return os.Remove(f.target.resolved)
	}
	f.backup.keep()
	return atomic.ReplaceFile(f.backup.path, f.target.resolved)
}
