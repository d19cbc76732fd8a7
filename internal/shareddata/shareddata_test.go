package shareddata

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestPathLooksBesideTheRepositoryAndSkipsWithoutData(t *testing.T) {
	top := t.TempDir()
	pkg := filepath.Join(top, "repo", "a", "b")
	require.NoError(t, os.MkdirAll(pkg, 0o755))
	require.NoError(t, os.WriteFile(filepath.Join(top, "repo", "go.mod"), nil, 0o644))
	t.Chdir(pkg)

	t.Run("absent", func(t *testing.T) {
		Path(t, "x")
		t.Error("not skipped")
	})

	data := filepath.Join(top, "shared", "data")
	require.NoError(t, os.MkdirAll(data, 0o755))
	require.NoError(t, os.WriteFile(filepath.Join(data, "x"), nil, 0o644))
	var found string
	t.Run("present", func(t *testing.T) { found = Path(t, "x") })
	require.FileExists(t, found)
}
