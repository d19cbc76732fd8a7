//go:build unix || windows

package wholefile

import (
	"io/fs"
	"os"
	"testing"

	"github.com/stretchr/testify/require"
)

// On Windows these look the same to os.SameFile.
func TestTwoPipesAreTwoFiles(t *testing.T) {
	pipe := func() fs.FileInfo {
		r, w, err := os.Pipe()
		require.NoError(t, err)
		t.Cleanup(func() { _, _ = r.Close(), w.Close() })
		info, err := r.Stat()
		require.NoError(t, err)
		return info
	}
	ledger := Ledger{StdoutInfo: pipe()}
	require.NoError(t, ledger.AddInput("stdin", pipe()))
}
