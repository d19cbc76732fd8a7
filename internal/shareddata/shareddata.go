// Package shareddata finds the test data that is kept beside the repository,
// in ../shared/data, because it is too large or not ours to commit.
package shareddata

import (
	"os"
	"path/filepath"
	"testing"
)

// Path returns the absolute path of elem inside ../shared/data. It skips the
// test when that folder is absent, but not when only elem is: a misspelt name
// should fail.
func Path(t testing.TB, elem ...string) string {
	t.Helper()
	root, ok := repositoryRoot()
	if !ok {
		t.Skip("needs ../shared/data, but the test does not run inside the repository")
	}
	data := filepath.Join(filepath.Dir(root), "shared", "data")
	if _, err := os.Stat(data); err != nil {
		t.Skipf("needs the test data beside the repository: %v", err)
	}
	return filepath.Join(data, filepath.Join(elem...))
}

// repositoryRoot returns the nearest folder, from the working one upwards,
// that holds a go.mod.
func repositoryRoot() (string, bool) {
	dir, err := os.Getwd()
	if err != nil {
		return "", false
	}
	for {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir, true
		}
		parent := filepath.Dir(dir)
		if parent == dir {
			return "", false
		}
		dir = parent
	}
}
