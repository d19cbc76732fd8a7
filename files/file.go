// Package files does to whole files what the condense command does: it reads their arrays and
// tables, fits them, packs and unpacks them, and lists what they hold.
//
// [Pack] and [Unpack] go from one path to another. For anything else, open a [File] from a path,
// an [fs.FS], an [io.ReaderAt] or a stream. Errors name the file, and its line or index.
package files

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"github.com/condense-go/condense/internal/format"
	"github.com/condense-go/condense/internal/input"
	"github.com/condense-go/condense/internal/packfile"
	"github.com/condense-go/condense/internal/textio"
)

// The causes of failure, to be tested with [errors.Is]. Those of package quant pass through too.
var (
	// ErrPacked means that a packed file was given where plain arrays are needed.
	ErrPacked = input.ErrPacked
	// ErrNotPacked means the opposite.
	ErrNotPacked = packfile.ErrNotPacked
	// ErrModel means that the file is a trained model, for package models.
	ErrModel = format.ErrModel
)

var errNotOpen = errors.New("the file is not open: get one from Open, OpenFS, OpenReaderAt or OpenReader")

// SettingError is a setting whose value cannot be used.
type SettingError struct {
	// Setting is the name of the field.
	Setting string
	// Err goes on from there, as in "must be from 1 to 8".
	Err error
}

func (e *SettingError) Error() string { return fmt.Sprintf("%s %v", e.Setting, e.Err) }

// Unwrap returns the cause.
func (e *SettingError) Unwrap() error { return e.Err }

func badSetting(setting, problem string, args ...any) error {
	return &SettingError{setting, fmt.Errorf(problem, args...)}
}

// File is an open .safetensors, .npz or .npy file, sharded model, table or list of numbers. Its
// content tells which. It may be used many times and concurrently, until it is closed.
type File struct{ in *input.File }

func opened(ctx context.Context, open func() (*input.File, error)) (*File, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	in, err := open()
	if err != nil {
		return nil, err
	}
	return &File{in}, nil
}

// Open opens a path. A folder stands for the model in it: its one index of shards or, without
// any, its one .safetensors file.
func Open(ctx context.Context, path string) (*File, error) { return OpenFS(ctx, input.System, path) }

// OpenFS is [Open] within a file system, such as an embed.FS or a zip archive.
func OpenFS(ctx context.Context, fsys fs.FS, path string) (*File, error) {
	if fsys == nil {
		return nil, errors.New("the file system is nil")
	}
	return opened(ctx, func() (*input.File, error) { return input.OpenIn(fsys, path) })
}

// OpenReaderAt opens size bytes, which are read in place. The name is for messages.
func OpenReaderAt(ctx context.Context, name string, r io.ReaderAt, size int64) (*File, error) {
	if r == nil || size < 0 {
		return nil, errors.New("the reader is nil, or its size negative")
	}
	return opened(ctx, func() (*input.File, error) { return input.OpenReaderAt(name, r, size) })
}

// OpenReader opens what is left of a stream, and leaves the stream open. Unless that is a regular
// file, it is copied first: into memory up to 1 MiB, and otherwise into a temporary file.
func OpenReader(ctx context.Context, name string, r io.Reader) (*File, error) {
	if r == nil {
		return nil, errors.New("the reader is nil")
	}
	if _, isFile := r.(fs.File); !isFile {
		r = textio.Cancellable(ctx, r)
	}
	return opened(ctx, func() (*input.File, error) { return input.OpenStream(name, r) })
}

func (f *File) isOpen() bool { return f != nil && f.in != nil }

// arrays returns the file for a job on its arrays, unless it has none.
func (f *File) arrays() (*input.File, error) {
	if !f.isOpen() {
		return nil, errNotOpen
	}
	return f.in, f.in.Check()
}

// Name returns what messages call the file. For a folder, it is the path of the model in it.
func (f *File) Name() string {
	if !f.isOpen() {
		return ""
	}
	return f.in.Name()
}

// Infos describes the files of the operating system that f reads, shards included, so that
// [os.SameFile] can keep an output off them.
func (f *File) Infos() []fs.FileInfo {
	if !f.isOpen() {
		return nil
	}
	return f.in.Infos()
}

// Reader returns the file's bytes from their start, as they are stored.
func (f *File) Reader() (io.Reader, error) {
	if !f.isOpen() {
		return nil, errNotOpen
	}
	return f.in.Bytes(), nil
}

// Close closes the file and its shards, and removes any temporary copy.
func (f *File) Close() error {
	if !f.isOpen() {
		return nil
	}
	return f.in.Close()
}
