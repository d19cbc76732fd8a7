package quant

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
)

const codebookVersion = 1

type codebookJSON struct {
	Version    int       `json:"version"`
	Levels     []float64 `json:"levels"`
	Thresholds []float64 `json:"thresholds"`
	Counts     []int64   `json:"counts"`
	Min        []float64 `json:"min"`
	Max        []float64 `json:"max"`
	SSE        unbounded `json:"sse"`
	Skipped    int64     `json:"skipped"`
	Objective  Objective `json:"objective"`
	Cost       unbounded `json:"cost"`
}

// unbounded is a number that may be +Inf, which JSON has only as a string.
type unbounded float64

const infinityJSON = `"Infinity"`

func (u unbounded) MarshalJSON() ([]byte, error) {
	if math.IsInf(float64(u), 1) {
		return []byte(infinityJSON), nil
	}
	return json.Marshal(float64(u))
}

func (u *unbounded) UnmarshalJSON(data []byte) error {
	if string(data) == infinityJSON {
		*u = unbounded(math.Inf(1))
		return nil
	}
	return json.Unmarshal(data, (*float64)(u))
}

// MarshalJSON writes a versioned object whose keys are the fields in lower case.
// An SSE or cost of +Inf is the string "Infinity".
func (b Codebook) MarshalJSON() ([]byte, error) {
	return json.Marshal(codebookJSON{
		Version: codebookVersion,
		Levels:  b.Levels, Thresholds: b.Thresholds, Counts: b.Counts, Min: b.Min, Max: b.Max,
		SSE: unbounded(b.SSE), Skipped: b.Skipped, Objective: b.Objective, Cost: unbounded(b.Cost),
	})
}

// UnmarshalJSON reads and checks what MarshalJSON wrote. It ignores other keys,
// a table's breaks among them: [Classes] reads those too.
func (b *Codebook) UnmarshalJSON(data []byte) error {
	if string(data) == "null" {
		return nil
	}
	var in codebookJSON
	err := json.Unmarshal(data, &in)
	switch {
	case in.Version > codebookVersion: // before err, as a newer version may have other types
		return fmt.Errorf("codebook is of version %d, and this release reads up to %d", in.Version, codebookVersion)
	case err != nil:
		return fmt.Errorf("not a codebook: %w", err)
	case in.Version < 1:
		return errors.New(`not a codebook: it has no "version"`)
	}
	book := Codebook{
		Levels: in.Levels, Thresholds: in.Thresholds, Counts: in.Counts, Min: in.Min, Max: in.Max,
		SSE: float64(in.SSE), Skipped: in.Skipped, Objective: in.Objective, Cost: float64(in.Cost),
	}
	if err := book.checkWhole(); err != nil {
		return err
	}
	*b = book
	return nil
}

// checkWhole is checkCoding, and a check of what describes the fitted data.
func (b *Codebook) checkWhole() error {
	if err := b.checkCoding(); err != nil {
		return err
	}
	n := len(b.Counts)
	if len(b.Min) != n || len(b.Max) != n || n != len(b.Levels) && n != 0 {
		return fmt.Errorf("codebook has %d levels, but %d counts, %d minima and %d maxima",
			len(b.Levels), n, len(b.Min), len(b.Max))
	}
	for i, count := range b.Counts {
		if count < 0 || b.Min[i] > b.Max[i] {
			return fmt.Errorf("codebook's cluster %d has a negative count, or a minimum above its maximum", i)
		}
	}
	if b.SSE < 0 || b.Cost < 0 || b.Skipped < 0 {
		return errors.New("codebook has a negative sse, cost or skipped count")
	}
	return nil
}
