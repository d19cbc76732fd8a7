package input

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// System is the operating system's files, under their own paths, which os.DirFS would not take.
var System fs.FS = system{}

type system struct{}

func (system) Open(path string) (fs.File, error) { return os.Open(path) }

// Stat does not open the file, which for a pipe would wait.
func (system) Stat(path string) (fs.FileInfo, error) { return os.Stat(path) }

// join returns the path of a name within a folder, as fsys spells paths.
func join(fsys fs.FS, folder, name string) string {
	if fsys == System {
		return filepath.Join(folder, name)
	}
	return filepath.ToSlash(filepath.Join(folder, name))
}

// modelIn returns path, or if it is a folder the model in it: its one index or,
// without any, its one .safetensors file.
func modelIn(fsys fs.FS, path string) (string, error) {
	if info, err := fs.Stat(fsys, path); err != nil || !info.IsDir() {
		return path, nil //nolint:nilerr // opening it reports the error
	}
	entries, err := fs.ReadDir(fsys, path)
	if err != nil {
		return "", withoutPath(err)
	}
	for _, suffix := range []string{".safetensors.index.json", ".safetensors"} {
		switch names := namesEndingIn(entries, suffix); {
		case len(names) == 1:
			return join(fsys, path, names[0]), nil
		case len(names) > 1:
			return "", fmt.Errorf("is a folder with %d %s files, such as %q and %q; name one",
				len(names), suffix, names[0], names[1])
		}
	}
	return "", errors.New("is a folder without a .safetensors file or index; name a file in it")
}

func namesEndingIn(entries []fs.DirEntry, suffix string) []string {
	var names []string
	for _, entry := range entries {
		name := entry.Name()
		if !entry.IsDir() && !strings.HasPrefix(name, ".") && strings.HasSuffix(strings.ToLower(name), suffix) {
			names = append(names, name)
		}
	}
	return names
}
