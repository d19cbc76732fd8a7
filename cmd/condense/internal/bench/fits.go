package bench

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"unsafe"

	"github.com/condense-go/condense/cmd/condense/internal/console"
	"github.com/condense-go/condense/cmd/condense/internal/flags"
	"github.com/condense-go/condense/cmd/condense/internal/show"
	"github.com/condense-go/condense/internal/synth"
	"github.com/condense-go/condense/quant"
)

type fitTiming struct {
	Distribution string  `json:"distribution"`
	N            int     `json:"n"`
	K            int     `json:"k"`
	Type         string  `json:"type"`
	Weighted     bool    `json:"weighted"`
	Threads      int     `json:"threads"`
	Seconds      float64 `json:"seconds"`
	// SortSeconds is for as many shuffled normal values, whatever the distribution.
	SortSeconds float64 `json:"sort_seconds"`
	ReadSeconds float64 `json:"read_seconds"`
	SSE         float64 `json:"sse"`
}

func (cmd *Command) timeFits(watch *stopwatch, report *results) error {
	timeSize := timeFitsOf[float64]
	if cmd.Type == "float32" {
		timeSize = timeFitsOf[float32]
	}
	for _, n := range cmd.sizes(1e4, 1e5, 1e6) {
		timings, err := timeSize(cmd, watch, n)
		if err != nil {
			return err
		}
		report.Fits = append(report.Fits, timings...)
	}
	return nil
}

// timeFitsOf times every fit of n values.
func timeFitsOf[T float32 | float64](cmd *Command, watch *stopwatch, n int) (timings []fitTiming, err error) {
	timing := fitTiming{N: n, Type: cmd.Type, Weighted: cmd.Weighted, Threads: flags.ThreadCount(cmd.Threads)}
	opts := []quant.Option{quant.WithContext(watch.ctx), quant.WithThreads(timing.Threads)}
	var weights []T
	if cmd.Weighted {
		r := rand.New(rand.NewPCG(sampleSeed, 1))
		weights = filled(n, func() T { return T(1 - r.Float64()) })
		opts = append(opts, quant.WithWeights(weights))
	}
	timing.SortSeconds, timing.ReadSeconds, err = timeBaselines(watch, n, weights)
	if err != nil {
		return nil, err
	}
	for _, timing.Distribution = range synth.Names() {
		if !slices.Contains(cmd.Distribution, timing.Distribution) && !slices.Contains(cmd.Distribution, "all") {
			continue
		}
		x, err := sampleAs[T](watch, timing.Distribution, n)
		if err != nil {
			return nil, err
		}
		for _, timing.K = range sortedSet(cmd.K) {
			label := fmt.Sprintf("%s, n=%s, k=%d", timing.Distribution, show.Count(n), timing.K)
			timing.Seconds, timing.SSE, err = timeFit(watch, label, x, timing.K, opts)
			if err != nil {
				return nil, err
			}
			timings = append(timings, timing)
		}
	}
	return timings, nil
}

func timeFit[T quant.Value](
	watch *stopwatch, label string, x []T, k int, opts []quant.Option,
) (seconds, sse float64, err error) {
	seconds, err = watch.time(label, func() error {
		book, err := quant.Fit(x, k, opts...)
		if err != nil {
			return fmt.Errorf("%s: %w", label, err)
		}
		sse = book.SSE
		return nil
	})
	return seconds, sse, err
}

// timeBaselines times slices.Sort of n normal values, and one read of them and their weights.
func timeBaselines[T float32 | float64](watch *stopwatch, n int, weights []T) (sort, read float64, err error) {
	x, err := sampleAs[T](watch, "normal", n)
	if err != nil {
		return 0, 0, err
	}
	scratch := slices.Clone(x)
	sort, err = watch.time("slices.Sort, n="+show.Count(n), func() error {
		copy(scratch, x)
		slices.Sort(scratch)
		return nil
	})
	if err != nil {
		return 0, 0, err
	}
	read, err = watch.time("one read, n="+show.Count(n), func() error {
		plainRead(x)
		plainRead(weights)
		return nil
	})
	return sort, read, err
}

func sampleAs[T float32 | float64](watch *stopwatch, distribution string, n int) ([]T, error) {
	x, err := watch.sample(distribution, n)
	if same, ok := any(x).([]T); ok {
		return same, err
	}
	narrow := make([]T, len(x))
	for i, v := range x {
		narrow[i] = T(v)
	}
	return narrow, err
}

// plainRead adds up the whole 64-bit words of x as integers, which is as little
// work as loading them all can be.
//
//go:noinline
func plainRead[T float32 | float64](x []T) uint64 {
	size := len(x) * int(unsafe.Sizeof(x[0]))
	words := unsafe.Slice((*uint64)(unsafe.Pointer(unsafe.SliceData(x))), size/8)
	var a, b, c, d uint64
	for ; len(words) >= 8; words = words[8:] {
		a += words[0] + words[4]
		b += words[1] + words[5]
		c += words[2] + words[6]
		d += words[3] + words[7]
	}
	for _, word := range words {
		a += word
	}
	return a + b + c + d
}

// conditions says what all the fits of a run have in common.
func (f fitTiming) conditions() string {
	text := f.Type
	if f.Weighted {
		text += ", weighted"
	}
	return text + ", " + describeThreads(f.Threads)
}

func describeThreads(n int) string {
	if n == 1 {
		return "one thread"
	}
	return fmt.Sprintf("%d threads", n)
}

func (r *results) printFits(c *console.Console) {
	c.Printf("\nFits: %s; sort is slices.Sort of as many shuffled normal values\n\n", r.Fits[0].conditions())
	t := show.NewTable("distribution", ">n", ">k", ">fit", ">sort", ">read", ">sort/fit", ">fit/read")
	for _, f := range r.Fits {
		t.Add(f.Distribution, show.Count(f.N), f.K, show.Seconds(f.Seconds),
			show.Seconds(f.SortSeconds), show.Seconds(f.ReadSeconds),
			formatRatio(f.SortSeconds/f.Seconds), formatRatio(f.Seconds/f.ReadSeconds))
	}
	c.PrintTable(t)
}
