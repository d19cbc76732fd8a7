package quant

import (
	"bytes"
	"encoding/json"
	"fmt"
)

// Settings is a fit's options as plain data, which can be compared, stored and sent. Its zero
// value is the default fit. The number of levels, weights and a context are not part of it.
//
// It has its own JSON methods, so give it a field's name in another struct: embedded, it would
// take over that struct's JSON.
type Settings struct {
	// Zero makes one level exactly 0. See [WithZero].
	Zero bool
	// Symmetric makes the levels ± pairs. See [WithSymmetry].
	Symmetric bool
	// SkipNonFinite leaves out NaN and infinities. See [WithSkipNonFinite].
	SkipNonFinite bool
	// Objective is what the levels minimise.
	Objective Objective
	// Method is how they are found.
	Method Method
	// Threads is the most goroutines to use. Below 1 it is GOMAXPROCS.
	Threads int
	// MemoryLimit is in bytes. Below 1 it is no limit. See [WithMemoryLimit].
	MemoryLimit int64
}

// Options returns an option for each field that is not zero, in a new slice.
func (s Settings) Options() []Option {
	var opts []Option
	add := func(isSet bool, o Option) {
		if isSet {
			opts = append(opts, o)
		}
	}
	add(s.Zero, WithZero())
	add(s.Symmetric, WithSymmetry())
	add(s.SkipNonFinite, WithSkipNonFinite())
	add(s.Objective != Mean, WithObjective(s.Objective))
	add(s.Method != Pruned, WithMethod(s.Method))
	add(s.Threads != 0, WithThreads(s.Threads))
	add(s.MemoryLimit != 0, WithMemoryLimit(s.MemoryLimit))
	return opts
}

// Validate returns the error that a fit with these settings would give whatever its data and k:
// an unknown objective or method, or settings that do not go together.
func (s Settings) Validate() error {
	_, err := newRequest(anyK, s.Options())
	return err
}

// settingsJSON is [Settings] with its keys, and with the method as a word.
type settingsJSON struct {
	Zero          bool       `json:"zero,omitzero"`
	Symmetric     bool       `json:"symmetric,omitzero"`
	SkipNonFinite bool       `json:"skip_non_finite,omitzero"`
	Objective     Objective  `json:"objective,omitzero"`
	Method        methodWord `json:"method,omitzero"`
	Threads       int        `json:"threads,omitzero"`
	MemoryLimit   int64      `json:"memory_limit,omitzero"`
}

func (s Settings) toJSON() settingsJSON {
	return settingsJSON{
		s.Zero, s.Symmetric, s.SkipNonFinite, s.Objective, methodWord(s.Method), s.Threads, s.MemoryLimit,
	}
}

func (j settingsJSON) settings() Settings {
	return Settings{j.Zero, j.Symmetric, j.SkipNonFinite, j.Objective, Method(j.Method), j.Threads, j.MemoryLimit}
}

// methodWord is a [Method] that JSON writes by name.
type methodWord Method

func (m methodWord) MarshalText() ([]byte, error) { return []byte(Method(m).String()), nil }

func (m *methodWord) UnmarshalText(text []byte) error {
	parsed, err := ParseMethod(string(text))
	*m = methodWord(parsed)
	return err
}

// MarshalJSON writes an object whose keys are the fields in snake_case, without those that are
// zero. The objective and the method are words, so an unknown one is an error.
func (s Settings) MarshalJSON() ([]byte, error) {
	switch {
	case !s.Objective.isKnown():
		return nil, fmt.Errorf("unknown %v", s.Objective)
	case !s.Method.isKnown():
		return nil, fmt.Errorf("unknown %v", s.Method)
	}
	return json.Marshal(s.toJSON())
}

// UnmarshalJSON reads what MarshalJSON wrote. A field whose key is absent stays as it is, and
// after an error they all do. An unknown key is an error, as ignoring it would give another fit
// than was asked for. It does not call [Settings.Validate].
func (s *Settings) UnmarshalJSON(data []byte) error {
	read := s.toJSON()
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&read); err != nil {
		return fmt.Errorf("reading a fit's settings: %w", err)
	}
	*s = read.settings()
	return nil
}
