package flags

import (
	"fmt"
	"math"
	"regexp"
	"runtime/debug"
	"strconv"
	"strings"

	"github.com/condense-go/condense/cmd/condense/internal/show"
)

// ByteSize is a flag such as 256MB or 1.5GiB.
type ByteSize int64

func (s *ByteSize) UnmarshalText(text []byte) error {
	size, ok := parseScaled(strings.TrimSuffix(strings.ToLower(strings.TrimSpace(string(text))), "b"))
	if !ok || size < 1 || size >= math.MaxInt64 {
		return fmt.Errorf("%q is not a size, such as 256MB or 2GiB", text)
	}
	*s = ByteSize(size)
	return nil
}

// CollectWithin has garbage collected before it takes the program past this size, until restore is called.
func (s ByteSize) CollectWithin() (restore func()) {
	// The program's code is resident too. With a heap limit below as much, Go would collect without pause.
	const program = 16 << 20
	before := debug.SetMemoryLimit(-1)
	debug.SetMemoryLimit(min(max(int64(s)-program, program), before))
	return func() { debug.SetMemoryLimit(before) }
}

// ValueCount is a flag such as 5000, 10M or 1e7.
type ValueCount int

// MaxValueCount keeps a slip of the finger from exhausting memory.
const MaxValueCount = min(1e9, math.MaxInt/32)

func (c *ValueCount) UnmarshalText(text []byte) error {
	count, ok := parseScaled(strings.ToLower(strings.TrimSpace(string(text))))
	if !ok || count < 1 || count > MaxValueCount || math.Abs(count-math.Round(count)) > 1e-6 {
		return fmt.Errorf("%q is not a count from 1 to %s, such as 5000 or 10M",
			text, show.Count(int(MaxValueCount)))
	}
	*c = ValueCount(math.Round(count))
	return nil
}

var scaledNumber = regexp.MustCompile(`^([\d.]+(?:e\+?\d+)?) *(?:([kmgt])(i?))?$`)

// parseScaled reads a lower-case number with an optional decimal or binary prefix.
func parseScaled(text string) (float64, bool) {
	match := scaledNumber.FindStringSubmatch(text)
	if match == nil {
		return 0, false
	}
	value, err := strconv.ParseFloat(match[1], 64)
	if match[2] != "" {
		base := 1000.0
		if match[3] != "" {
			base = 1024
		}
		value *= math.Pow(base, float64(1+strings.Index("kmgt", match[2])))
	}
	return value, err == nil
}
