package main

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/alecthomas/kong"
	"github.com/stretchr/testify/require"

	"github.com/condense-go/condense/cmd/condense/internal/cli"
	"github.com/condense-go/condense/cmd/condense/internal/console"
	"github.com/condense-go/condense/cmd/condense/internal/cpu"
	"github.com/condense-go/condense/kernels"
)

// process returns a command that starts the real program.
func process(t testing.TB, args ...string) *exec.Cmd {
	skipIfEmulated(t)
	cmd := exec.CommandContext(t.Context(), "condense", args...)
	cmd.Env = os.Environ()
	return cmd
}

type outcome struct {
	status         int
	stdout, stderr string
}

func run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	return cli.Run(ctx, console.New(stdin, stdout, stderr), newCommands(), args)
}

// condense runs the program within the test.
func condense(t *testing.T, stdin string, args ...string) outcome {
	var stdout, stderr strings.Builder
	status := run(t.Context(), args, strings.NewReader(stdin), &stdout, &stderr)
	return outcome{status, stdout.String(), stderr.String()}
}

// succeeds returns what the program printed.
func (o outcome) succeeds(t *testing.T) string {
	t.Helper()
	require.Zero(t, o.status, o.stderr)
	return o.stdout
}

// fails checks that the program printed nothing but a message with these parts.
func (o outcome) fails(t *testing.T, parts ...string) {
	t.Helper()
	require.NotZero(t, o.status, o.stdout)
	require.Empty(t, o.stdout)
	for _, part := range parts {
		require.Contains(t, o.stderr, part)
	}
}

func parseJSON[T any](t *testing.T, o outcome) (value T) {
	t.Helper()
	require.NoError(t, json.Unmarshal([]byte(o.succeeds(t)), &value))
	return value
}

func TestEveryHelpHasExamples(t *testing.T) {
	require.Contains(t, condense(t, "").succeeds(t), "Examples:")
	for _, command := range kong.Must(newCommands(), cli.Vars()).Model.Leaves(true) {
		words := strings.Fields(command.Path())
		help := condense(t, "", append(words, "--help")...).succeeds(t)
		_, examples, _ := strings.Cut(help, "Examples:")
		require.Contains(t, examples, "condense "+command.Path())
		require.Equal(t, help, condense(t, "", append([]string{"help"}, words...)...).stdout)
	}
}

func TestVersion(t *testing.T) {
	require.Regexp(t, `^condense \S+\n$`, condense(t, "", "--version").succeeds(t))
}

func TestUsageErrors(t *testing.T) {
	o := condense(t, "", "cpu", "--jsno")
	o.fails(t, "--jsno", `"condense cpu --help"`)
	require.Equal(t, exitUsage, o.status)
	condense(t, "", "nonsense\x1b").fails(t, `nonsense\x1b`)
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, errors.New("disk full") }

func TestFailedOutputFailsTheCommand(t *testing.T) {
	for _, args := range [][]string{{"cpu"}, {"cpu", "--json"}, {"--help"}, {"--version"}} {
		var stderr strings.Builder
		require.Equal(t, exitFailure, run(t.Context(), args, nil, fullDisk{}, &stderr))
		require.Contains(t, stderr.String(), "disk full")
	}
}

func TestCPU(t *testing.T) {
	require.Regexp(t, "kernels +"+string(kernels.Active()), condense(t, "", "cpu").succeeds(t))
	require.Equal(t, cpu.Describe(), parseJSON[cpu.Machine](t, condense(t, "", "cpu", "--json")))

	with := func(value string) (string, error) {
		cmd := process(t, "cpu")
		cmd.Env = append(cmd.Env, "CONDENSE_CPU="+value)
		out, err := cmd.CombinedOutput()
		return string(out), err
	}
	out, err := with("generic")
	require.NoError(t, err)
	require.Contains(t, out, "generic (set by CONDENSE_CPU)")
	out, err = with("abacus")
	require.Error(t, err)
	require.Contains(t, out, `CONDENSE_CPU: backend "abacus"`)
}
