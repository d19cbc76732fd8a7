package quant

import (
	"fmt"
	"slices"

	"github.com/condense-go/condense/quant/internal/job"
)

// Method is a way to find the levels. Alone it is a number in JSON, as it was released,
// and in [Settings] it is a word.
type Method int

const (
	// Pruned, the default, is Ckmeans.1d.dp++ made exact: it passes over only the
	// places where it has proved that no boundary lies.
	Pruned = Method(job.Pruned)
	// Quadratic is the original Ckmeans.1d.dp, for comparison. It is exact, and
	// takes O(k·n²) time and O(k·n) memory.
	Quadratic = Method(job.Quadratic)
	// Bisection is NOT exact, and is there for comparison. The Ckmeans.1d.dp++
	// paper leaves its binary search open; this reading stops at the first split
	// that lies midway between its two levels, which can be far from the best.
	Bisection = Method(job.Bisection)
)

var methodNames = []string{"pruned", "quadratic", "bisection"}

// String returns the method's name in lower case.
func (m Method) String() string {
	if !m.isKnown() {
		return fmt.Sprintf("Method(%d)", int(m))
	}
	return methodNames[m]
}

// ParseMethod returns the method that [Method.String] gives that name.
// Its error lists the names.
func ParseMethod(name string) (Method, error) {
	at, err := indexOfName("method", name, methodNames)
	return Method(at), err
}

func (m Method) isKnown() bool { return m >= Pruned && m <= Bisection }

// indexOfName finds the value of an enum from its name.
func indexOfName(kind, name string, names []string) (int, error) {
	at := slices.Index(names, name)
	if at < 0 {
		return 0, fmt.Errorf("%s %q is not one of %v", kind, name, names)
	}
	return at, nil
}
