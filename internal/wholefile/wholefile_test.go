package wholefile

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
)

func text(s string) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := io.WriteString(w, s)
		return err
	}
}

func resolve(t *testing.T, path string) *Target {
	target, err := Resolve(path)
	require.NoError(t, err)
	return target
}

func check(path string) error {
	target, err := Resolve(path)
	if err != nil {
		return err
	}
	return target.Check()
}

func stage(t *testing.T, batch *Batch, path string) {
	file, err := batch.Create(resolve(t, path))
	require.NoError(t, err)
	require.NoError(t, text("new")(file))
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
	require.NoError(t, check("a"))
	require.NoError(t, check("b"))
	require.Equal(t, map[string]string{"a": "old"}, contents(t))
}

func TestErrorsNameTheTarget(t *testing.T) {
	t.Chdir(t.TempDir())
	path := filepath.Join("missing", "a")
	err := check(path)
	require.ErrorContains(t, err, path)
	require.NotContains(t, err.Error(), ".tmp")
	require.ErrorContains(t, check("."), "is a folder")
	require.ErrorContains(t, check(""), "empty")
}

func TestBatchAppearsTogether(t *testing.T) {
	t.Run("with hard links", testBatchAppearsTogether)
	link = func(_, _ string) error { return errors.ErrUnsupported }
	defer func() { link = os.Link }()
	t.Run("without", testBatchAppearsTogether)
}

func testBatchAppearsTogether(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, Write("a", text("old")))
	stageAll := func() *Batch {
		var batch Batch
		for _, name := range []string{"a", "b", "c"} {
			stage(t, &batch, name)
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

	require.True(t, resolve(t, os.DevNull).IsStream())
	require.NoError(t, Write(os.DevNull, text("gone")))
	require.False(t, mode(os.DevNull).IsRegular())
}

// A reader that looks at any moment stands for a kill at that moment.
func TestNoNameIsEverWithoutItsFile(t *testing.T) {
	t.Chdir(t.TempDir())
	names := []string{"a", "b", "c"}
	for _, name := range names {
		require.NoError(t, Write(name, text("old")))
	}
	var done, missing atomic.Bool
	var watcher sync.WaitGroup
	watcher.Go(func() {
		for i := 0; !done.Load(); i++ {
			if _, err := os.Stat(names[i%len(names)]); err != nil {
				missing.Store(true)
			}
			runtime.Gosched()
		}
	})
	for range 50 {
		var batch Batch
		for _, name := range names {
			stage(t, &batch, name)
		}
		require.NoError(t, batch.Commit())
	}
	done.Store(true)
	watcher.Wait()
	require.False(t, missing.Load())
	require.Len(t, contents(t), len(names))
}

// Where letter case does not count, two new names can turn out to be one.
func TestTwoNewFilesInOnePlace(t *testing.T) {
	t.Chdir(t.TempDir())
	var batch Batch
	stage(t, &batch, "a")
	stage(t, &batch, "./a")
	require.ErrorContains(t, batch.Commit(), "is the same file as a")
	require.Empty(t, contents(t))
}

func TestAbandonLeavesNothing(t *testing.T) {
	t.Chdir(t.TempDir())
	defer func() { temporaries.abandoned = false }()
	require.NoError(t, Write("a", text("old")))
	var batch Batch
	require.NoError(t, batch.MakeFolder("new/deep/"))
	stage(t, &batch, "a")
	stage(t, &batch, "new/deep/b")
	Abandon()
	require.Equal(t, map[string]string{"a": "old"}, contents(t))
	require.Error(t, batch.Commit())
	require.ErrorIs(t, Write("c", text("new")), ErrAbandoned)
	require.Equal(t, map[string]string{"a": "old"}, contents(t))
}
