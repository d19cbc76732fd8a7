package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

// openTerminal returns a pseudo-terminal, and what it would show.
func openTerminal(t *testing.T) (terminal *os.File, screen *bufio.Reader) {
	master, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	if err != nil {
		t.Skip("needs a pseudo-terminal: ", err)
	}
	require.NoError(t, unix.IoctlSetPointerInt(int(master.Fd()), unix.TIOCSPTLCK, 0))
	number, err := unix.IoctlGetUint32(int(master.Fd()), unix.TIOCGPTN)
	require.NoError(t, err)
	terminal, err = os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|unix.O_NOCTTY, 0)
	require.NoError(t, err)
	t.Cleanup(func() { require.Equal(t, []error{nil, nil}, []error{terminal.Close(), master.Close()}) })
	return terminal, bufio.NewReader(master)
}

func TestCellsAreEscapedOnlyOnATerminal(t *testing.T) {
	const table = "name,rate\n\x1b[2J,1\n"
	require.Contains(t, condense(t, table, "fit", "--out", "-").succeeds(t), "\x1b[2J")

	terminal, screen := openTerminal(t)
	for out, stdout := range map[string]io.Writer{"-": terminal, terminal.Name(): io.Discard} {
		require.Zero(t, run(t.Context(), []string{"fit", "--out", out}, strings.NewReader(table), stdout, io.Discard))
		for _, want := range []string{"name,rate,class\r\n", `\x1b[2J,1,1` + "\r\n"} {
			line, err := screen.ReadString('\n')
			require.NoError(t, err)
			require.Equal(t, want, line)
		}
	}
}
