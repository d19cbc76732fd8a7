package main

import (
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func hasTemporaryFile(t *testing.T) bool {
	return strings.Contains(strings.Join(namesIn(t, "."), " "), ".condense-")
}

// startBlocked starts a fit that has staged its plot, and waits for ever for a reader of its codes.
func startBlocked(t *testing.T, wrapper ...string) *exec.Cmd {
	t.Chdir(t.TempDir())
	require.NoError(t, os.WriteFile("in", []byte("1 2 3"), 0o666))
	require.NoError(t, syscall.Mkfifo("fifo", 0o666))
	cmd := process(t, "fit", "in", "--plot", "plot.svg", "--out", "fifo")
	if wrapper != nil {
		cmd = exec.CommandContext(t.Context(), wrapper[0], append(wrapper[1:], cmd.Args...)...)
	}
	require.NoError(t, cmd.Start())
	require.Eventually(t, func() bool { return hasTemporaryFile(t) }, time.Minute, time.Millisecond)
	return cmd
}

func TestNoTemporaryFileOutlivesASignal(t *testing.T) {
	for signal, want := range map[syscall.Signal]string{
		syscall.SIGINT: "exit status 130", syscall.SIGTERM: "exit status 130", syscall.SIGHUP: "signal: hangup",
		syscall.SIGQUIT: "exit status 2", syscall.SIGABRT: "exit status 2", syscall.SIGSEGV: "exit status 2",
	} {
		t.Run(signal.String(), func(t *testing.T) {
			cmd := startBlocked(t, "env", "--default-signal")
			require.NoError(t, cmd.Process.Signal(signal))
			require.EqualError(t, cmd.Wait(), want)
			require.Equal(t, []string{"fifo", "in"}, namesIn(t, "."))
		})
	}
}

func TestASecondInterruptLeavesNoTemporaryFile(t *testing.T) {
	cmd := startBlocked(t)
	for range 100 {
		_ = cmd.Process.Signal(os.Interrupt) // it may have ended
	}
	require.Error(t, cmd.Wait())
	require.Equal(t, []string{"fifo", "in"}, namesIn(t, "."))
}

func TestNohupIsRespected(t *testing.T) {
	cmd := startBlocked(t, "nohup")
	require.NoError(t, cmd.Process.Signal(syscall.SIGHUP))
	require.Contains(t, contentOf(t, "fifo"), "value,code")
	require.NoError(t, cmd.Wait())
	require.Equal(t, []string{"fifo", "in", "plot.svg"}, namesIn(t, "."))
}
