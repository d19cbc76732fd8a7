package scripttest

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/rogpeppe/go-internal/testscript"
)

// matchesJSON compares a file, or stdout, with a pattern in another file:
//
//	json FILE PATTERN
//
// A pattern is JSON with exactly the same keys. Numbers agree to 9 digits. The strings
// "<number>" and "<string>" stand for any value of that type, and [ITEM, "..."] for a
// list of one or more values that all match ITEM.
func matchesJSON(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 2 {
		ts.Fatalf("usage: json FILE PATTERN")
	}
	var value, pattern any
	ts.Check(json.Unmarshal([]byte(ts.ReadFile(args[0])), &value))
	ts.Check(json.Unmarshal([]byte(ts.ReadFile(args[1])), &pattern))
	ts.Check(match(args[0], value, pattern))
}

func match(path string, value, pattern any) error {
	switch value := value.(type) {
	case map[string]any:
		if pattern, ok := pattern.(map[string]any); ok {
			return matchObject(path, value, pattern)
		}
	case []any:
		if pattern, ok := pattern.([]any); ok {
			return matchList(path, value, pattern)
		}
	case float64:
		want, isNumber := pattern.(float64)
		if pattern == "<number>" || isNumber && math.Abs(value-want) <= 1e-9*math.Abs(want) {
			return nil
		}
	case string:
		if pattern == "<string>" || pattern == value {
			return nil
		}
	default:
		if pattern == value {
			return nil
		}
	}
	return fmt.Errorf("%s is %v, not %v", path, value, pattern)
}

func matchObject(path string, value, pattern map[string]any) error {
	got := slices.Sorted(maps.Keys(value))
	want := slices.Sorted(maps.Keys(pattern))
	if !slices.Equal(got, want) {
		return fmt.Errorf("%s has the keys %q, not %q", path, got, want)
	}
	for _, key := range want {
		if err := match(path+"."+key, value[key], pattern[key]); err != nil {
			return err
		}
	}
	return nil
}

func matchList(path string, value, pattern []any) error {
	if len(pattern) == 2 && pattern[1] == "..." {
		pattern = slices.Repeat(pattern[:1], max(len(value), 1))
	}
	if len(value) != len(pattern) {
		return fmt.Errorf("%s has %d items, not %d", path, len(value), len(pattern))
	}
	for i := range value {
		if err := match(fmt.Sprintf("%s[%d]", path, i), value[i], pattern[i]); err != nil {
			return err
		}
	}
	return nil
}
