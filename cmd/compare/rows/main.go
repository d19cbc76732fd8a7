// Command rows is condense's side of the comparison on rows. It gives a plain fit to each row of the
// float64 matrix that ends a .npy file, and prints the levels and the time as JSON.
//
//	rows FILE ROWS N K
//	rows FILE ROWS N K again
//
// With "again" it fits the whole matrix on all threads for each line of its input, and prints only the seconds.
package main

import (
	"bufio"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/condense-go/condense/quant"
)

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "rows:", err)
		os.Exit(1)
	}
}

func run(args []string) error {
	var rows, n, k int
	again := len(args) == 5 && args[4] == "again"
	if len(args) != 4 && !again {
		return errors.New("usage: rows FILE ROWS N K [again]")
	}
	_, err := fmt.Sscan(strings.Join(args[1:4], " "), &rows, &n, &k)
	if err != nil || min(rows, n) < 1 {
		return errors.New("ROWS, N and K must be whole numbers from 1")
	}
	x, err := readMatrix(args[0], rows, n)
	if err != nil {
		return err
	}
	if again {
		return timeOnDemand(x, n, k)
	}
	levels := make([][]float64, 0, rows)
	start := time.Now()
	for row := range slices.Chunk(x, n) {
		book, err := quant.Fit(row, k, quant.WithThreads(1))
		if err != nil {
			return err
		}
		levels = append(levels, book.Levels)
	}
	return json.NewEncoder(os.Stdout).Encode(map[string]any{"seconds": time.Since(start).Seconds(), "levels": levels})
}

// timeOnDemand lets a benchmark take turns with the library, so that both meet the same noise.
func timeOnDemand(x []float64, n, k int) (err error) {
	lines := bufio.NewScanner(os.Stdin)
	for lines.Scan() {
		start := time.Now()
		if len(x) == n {
			_, err = quant.Fit(x, k)
		} else {
			_, err = quant.FitRows(x, n, 1, k)
		}
		if err != nil {
			return err
		}
		fmt.Println(time.Since(start).Seconds())
	}
	return lines.Err()
}

// readMatrix reads a row at a time, so that the peak memory holds the values only once.
func readMatrix(path string, rows, n int) ([]float64, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }() // it was only read
	if _, err := file.Seek(-8*int64(rows)*int64(n), io.SeekEnd); err != nil {
		return nil, fmt.Errorf("%s does not hold %d rows of %d values: %w", path, rows, n, err)
	}
	x := make([]float64, rows*n)
	for row := range slices.Chunk(x, n) {
		if err := binary.Read(file, binary.NativeEndian, row); err != nil {
			return nil, err
		}
	}
	return x, nil
}
