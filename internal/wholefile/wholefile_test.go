package wholefile

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"
)

func text(s string) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := io.WriteString(w, s)
		return err
	}
}

// contents maps the names in the current folder to what the files hold.
func contents(t *testing.T) map[string]string {
	entries, err := os.ReadDir(".")
	require.NoError(t, err)
	files := map[string]string{}
	for _, entry := range entries {
		data, _ := os.ReadFile(entry.Name()) // a folder holds ""
		files[entry.Name()] = string(data)
	}
	return files
}

func TestFailureKeepsTheOldFile(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, Write("a", text("old")))
	failure := errors.New("failure")
	require.ErrorIs(t, Write("a", func(w io.Writer) error { return errors.Join(text("new")(w), failure) }), failure)
	require.NoError(t, Check("a"))
	require.NoError(t, Check("b"))
	require.Equal(t, map[string]string{"a": "old"}, contents(t))
}

func TestErrorsNameTheTarget(t *testing.T) {
	t.Chdir(t.TempDir())
	path := filepath.Join("missing", "a")
	err := Check(path)
	require.ErrorContains(t, err, path)
	require.NotContains(t, err.Error(), ".tmp")
	require.ErrorContains(t, Check("."), "is a folder")
	require.ErrorContains(t, Check(""), "empty")
}

func TestBatchAppearsTogether(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, Write("a", text("old")))
	stageAll := func() *Batch {
		var batch Batch
		for _, name := range []string{"a", "b", "c"} {
			require.NoError(t, batch.Write(name, text("new")))
		}
		return &batch
	}

	stageAll().Discard()
	require.Equal(t, map[string]string{"a": "old"}, contents(t))

	batch := stageAll()
	require.NoError(t, os.Mkdir("c", 0o777))
	require.ErrorContains(t, batch.Commit(), "writing c")
	require.Equal(t, map[string]string{"a": "old", "c": ""}, contents(t))

	require.NoError(t, os.Remove("c"))
	require.NoError(t, stageAll().Commit())
	require.Equal(t, map[string]string{"a": "new", "b": "new", "c": "new"}, contents(t))
}

func TestKeepsPermissionsLinksAndDevices(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("needs Linux's devices")
	}
	t.Chdir(t.TempDir())
	mode := func(path string) os.FileMode {
		info, err := os.Lstat(path)
		require.NoError(t, err)
		return info.Mode()
	}
	require.NoError(t, os.WriteFile("plain", nil, 0o666))
	require.NoError(t, Write("a", text("old")))
	require.Equal(t, mode("plain"), mode("a"))

	require.NoError(t, os.Chmod("a", 0o640))
	require.NoError(t, os.Symlink("a", "link"))
	require.NoError(t, Write("link", text("new")))
	require.Equal(t, os.FileMode(0o640), mode("a"))
	require.Equal(t, os.ModeSymlink, mode("link").Type())
	require.Equal(t, "new", contents(t)["a"])

	require.True(t, isStream(os.DevNull))
	require.NoError(t, Write(os.DevNull, text("gone")))
	require.False(t, mode(os.DevNull).IsRegular())
}
