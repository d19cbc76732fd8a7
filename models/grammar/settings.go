package grammar

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/condense-go/condense/models/internal/training"
)

// Method is a way to learn the hidden states.
type Method string

// The methods.
const (
	// Spectral takes one SVD a symbol, and then averages.
	Spectral Method = "spectral"
	// EM is expectation maximization from a random start. It takes several times as long.
	EM Method = "em"
)

// MaxStates is the most hidden states of a symbol. A rule's size grows with their cube.
const MaxStates = 64

const (
	defaultStates     = 16
	defaultBits       = 5
	maxBits           = 8
	defaultIterations = 30
)

// Settings steer [Train]. The zero value asks for a spectral grammar of 16 states, packed to 5 bits, with a tagger.
type Settings struct {
	Method Method
	// States is the most that a symbol has: rare ones have fewer. 1 gives the plain PCFG.
	States int
	// Iterations is the number of EM's, by default 30.
	Iterations int

	// Bits, from 1 to 8, is the width of the codes of the rules' tensors. Dense keeps floats instead.
	Bits  int
	Dense bool

	// NoTagger leaves out the tagger, which takes most of the time. Such a model parses only words that have tags.
	NoTagger bool

	// Threads is by default GOMAXPROCS. It does not affect the model.
	Threads int
	// Progress, if set, is told of each stage. Note is told of what the user may not expect.
	Progress, Note func(text string)
}

// Validate returns the error that Train would for these settings, whatever the data.
func (s Settings) Validate() error {
	switch {
	case s.Method != "" && s.Method != Spectral && s.Method != EM:
		return fmt.Errorf("the method must be %s or %s, not %.40q", Spectral, EM, s.Method)
	case s.States < 0 || s.States > MaxStates:
		return fmt.Errorf("the states must be from 1 to %d", MaxStates)
	case s.Bits < 0 || s.Bits > maxBits:
		return fmt.Errorf("the bits must be from 1 to %d", maxBits)
	case s.Dense && s.Bits != 0:
		return errors.New("a dense grammar keeps floats, so it takes no bits")
	case s.Iterations != 0 && s.Method != EM:
		return errors.New("only EM has iterations")
	case s.Iterations < 0 || s.Threads < 0:
		return errors.New("the iterations and threads cannot be negative")
	}
	return nil
}

func (s Settings) withDefaults() Settings {
	s.Method = cmp.Or(s.Method, Spectral)
	s.States = cmp.Or(s.States, defaultStates)
	s.Iterations = cmp.Or(s.Iterations, defaultIterations)
	s.Bits = cmp.Or(s.Bits, defaultBits)
	s.Threads = training.Threads(s.Threads)
	if s.Progress == nil {
		s.Progress = func(string) {}
	}
	if s.Note == nil {
		s.Note = func(string) {}
	}
	return s
}
