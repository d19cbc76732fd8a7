package solver

import "fmt"

// Method is a way to reach a condensed model.
type Method int

const (
	// Staged is the default. It starts from the dense model, gives each
	// weight a growing ρ in proportion to its curvature, and fixes the
	// weights in stages, by falling curvature, while the rest make up for them.
	Staged Method = iota
	// Paper is Suzuki and Nagata's loop as published, with one constant ρ:
	// DC-ADMM++, or DC-ADMM when Settings.Levels is given.
	Paper
	// QT is the baseline: train the dense model, then quantize it once.
	QT
)

// String returns "staged", "paper" or "qt".
func (m Method) String() string {
	switch m {
	case Staged:
		return "staged"
	case Paper:
		return "paper"
	case QT:
		return "qt"
	}
	return fmt.Sprintf("Method(%d)", int(m))
}

// ParseMethod returns the Method whose String is name.
func ParseMethod(name string) (Method, error) {
	for m := Staged; m <= QT; m++ {
		if m.String() == name {
			return m, nil
		}
	}
	return 0, fmt.Errorf("unknown method %q: it must be staged, paper or qt", name)
}
