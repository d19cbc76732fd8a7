package main

import (
	"context"
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestInterruptStopsEveryLongCommand(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for _, command := range []string{"fit", "demo", "bench"} {
		var stdout, stderr strings.Builder
		require.Equal(t, exitInterrupted,
			run(ctx, []string{command, "--json"}, strings.NewReader("1 2"), &stdout, &stderr))
		require.Empty(t, stdout.String())
		require.Equal(t, "condense: interrupted\n", stderr.String())
	}
}

func TestCtrlCWhileWaitingForInput(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("a process cannot be sent Ctrl-C")
	}
	cmd := process(t, "fit")
	stdin, err := cmd.StdinPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	// More than a pipe holds: once it is written, the program is surely reading.
	_, err = stdin.Write([]byte(strings.Repeat("1\n", 1<<20)))
	require.NoError(t, err)
	require.NoError(t, cmd.Process.Signal(os.Interrupt))
	require.Error(t, cmd.Wait())
	require.Equal(t, exitInterrupted, cmd.ProcessState.ExitCode())
}
