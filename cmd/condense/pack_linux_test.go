package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/condense-go/condense/internal/dtype"
	"github.com/condense-go/condense/internal/safetensors"
)

// saveUniformModel writes float32 matrices of one size, holding only a few rows in memory.
func saveUniformModel(t testing.TB, path string, count int, side int64) {
	var header safetensors.Header
	for i := range count {
		header.Tensors = append(header.Tensors,
			safetensors.Tensor{Name: strconv.Itoa(i), DType: "F32", Shape: []int64{side, side}, Size: 4 * side * side})
	}
	start, err := header.Encode(0)
	require.NoError(t, err)
	file, err := os.Create(path)
	require.NoError(t, err)
	_, err = file.Write(start)
	rows := floatTensor("", dtype.Float32, nil, side/16, side).data
	for i := 0; i < 16*count && err == nil; i++ {
		rows[0] = byte(i / 16) // equal matrices would be packed only once
		_, err = file.Write(rows)
	}
	require.NoError(t, err)
	require.NoError(t, file.Close())
}

func TestFullDiskLeavesTheOldOutput(t *testing.T) {
	t.Chdir(t.TempDir())
	saveUniformModel(t, "in", 2, 512)
	packLine(t, "in -o packed")
	require.NoError(t, os.WriteFile("out", []byte("old"), 0o666))
	for _, line := range []string{"pack in -o out", "unpack packed -o out"} {
		program := process(t, strings.Fields(line)...)
		limited := exec.CommandContext(t.Context(), "sh",
			append([]string{"-c", `ulimit -f 64 && exec "$@"`, "sh"}, program.Args...)...)
		limited.Env = program.Env
		message, err := limited.CombinedOutput()
		require.Error(t, err)
		require.Equal(t, "condense: writing out: file too large\n", string(message))
		require.Equal(t, "old", contentOf(t, "out"))
		require.Equal(t, []string{"in", "out", "packed"}, namesIn(t, "."))
	}
}

func TestSignalsLeaveTheOldOutput(t *testing.T) {
	t.Chdir(t.TempDir())
	saveUniformModel(t, "in", 8, 1024)
	original := contentOf(t, "in")
	require.NoError(t, os.WriteFile("out", []byte("old"), 0o666))
	for _, signal := range []os.Signal{os.Interrupt, os.Kill} {
		cmd := process(t, "pack", "in", "-o", "out", "--budget", "4", "--threads", "1") // seconds of work
		require.NoError(t, cmd.Start())
		require.Eventually(t, func() bool { return len(namesIn(t, ".")) == 3 }, time.Minute, time.Millisecond)
		require.NoError(t, cmd.Process.Signal(signal))
		require.Error(t, cmd.Wait())
		require.Equal(t, "old", contentOf(t, "out"))
		require.True(t, original == contentOf(t, "in"))
		if signal == os.Interrupt {
			require.Equal(t, exitInterrupted, cmd.ProcessState.ExitCode())
			require.Equal(t, []string{"in", "out"}, namesIn(t, "."))
		}
	}
}

// BenchmarkPackMemory reports the peak memory and the time of packing and
// unpacking models of 268 MB and 2.1 GB, whose tensors have 67 MB each.
func BenchmarkPackMemory(b *testing.B) {
	for _, count := range []int{4, 32} {
		b.Run("tensors="+strconv.Itoa(count), func(b *testing.B) {
			model, small := filepath.Join(b.TempDir(), "model"), filepath.Join(b.TempDir(), "packed")
			saveUniformModel(b, model, count, 4096)
			for b.Loop() {
				for _, args := range [][]string{{"pack", model, "-o", small}, {"unpack", small, "-o", os.DevNull}} {
					cmd, start := process(b, args...), time.Now()
					require.NoError(b, cmd.Run())
					b.ReportMetric(time.Since(start).Seconds(), args[0]+"-s")
					b.ReportMetric(float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)*1024/1e6,
						args[0]+"-peak-MB")
				}
			}
		})
	}
}
