//go:build !race

package main

import (
	"encoding/binary"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/condense-go/condense/internal/synth"
)

// peakMemory runs the program and returns its most resident bytes. It reads them from /proc, since
// getrusage would count those of this process too, which the child shares until it starts.
func peakMemory(t *testing.T, line string) (peak float64, message string, err error) {
	var stderr strings.Builder
	cmd := process(t, strings.Fields(line)...)
	cmd.Stderr = &stderr
	require.NoError(t, cmd.Start())
	for {
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", cmd.Process.Pid))
		_, rest, running := strings.Cut(string(status), "VmHWM:")
		if !running {
			break
		}
		_, err := fmt.Sscan(rest, &peak)
		require.NoError(t, err)
		time.Sleep(time.Millisecond)
	}
	err = cmd.Wait()
	require.Positive(t, peak)
	return 1024 * peak, stderr.String(), err
}

// Few levels make long runs, and so the most candidates. Each fit is tried from a limit that is
// surely too low up to one that it accepts.
func TestMemoryLimitHoldsForEveryObjective(t *testing.T) {
	if testing.Short() {
		t.Skip("fits 2 million values")
	}
	t.Chdir(t.TempDir())
	x, err := synth.Values("normal", 2_000_000, 1)
	require.NoError(t, err)
	data, err := binary.Append(nil, binary.LittleEndian, x)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile("x.npy", npyFile("<f8", "False", "(2000000,)", data), 0o666))

	const program = 35e6 // the documented 30 MB, with room for the test binary
	for _, flags := range []string{
		"-k 3 --stochastic", "-k 2 --centre median", "-k 1..2 --centre median", "--explain 50%",
	} {
		refused := 0
		for limit := 100e6; ; limit *= 1.1 {
			peak, message, err := peakMemory(t, fmt.Sprintf("fit x.npy %s --memory %.0f", flags, limit))
			require.Less(t, peak, limit+program, flags)
			if err == nil {
				break
			}
			require.Contains(t, message, "raise --memory")
			refused++
		}
		require.Positive(t, refused, flags)
	}
}
