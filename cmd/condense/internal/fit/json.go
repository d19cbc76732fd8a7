package fit

import (
	"encoding/json"
	"math"
	"slices"

	"github.com/condense-go/condense/cmd/condense/internal/flags"
	"github.com/condense-go/condense/cmd/condense/internal/show"
	"github.com/condense-go/condense/files"
	"github.com/condense-go/condense/kernels"
)

// finite is a number that JSON shows as null if it is NaN or infinite.
type finite float64

func (f finite) MarshalJSON() ([]byte, error) {
	if !isFinite(float64(f)) {
		return []byte("null"), nil
	}
	return json.Marshal(float64(f))
}

func isFinite(v float64) bool { return !math.IsNaN(v) && !math.IsInf(v, 0) }

// curvePoint is a quant.Score in JSON.
type curvePoint struct {
	K         int    `json:"k"`
	Cost      finite `json:"cost"`
	Explained finite `json:"explained"`
	BIC       finite `json:"bic"`
}

// channel is a column of weights, and its mean in each class.
type channel struct {
	Column string   `json:"column"`
	Means  []finite `json:"means"`
}

// extras are the JSON keys beside the codebook's own.
type extras struct {
	Source string `json:"source"`
	Values int64  `json:"values"`
	Type   string `json:"type"`
	Method string `json:"method"`

	Column        string       `json:"column,omitempty"`
	WeightsColumn string       `json:"weights_column,omitempty"`
	Group         *files.Match `json:"group,omitempty"`
	Channels      []channel    `json:"channels,omitempty"`
	ChannelsSSE   *finite      `json:"channels_sse,omitempty"`
	Breaks        []float64    `json:"breaks,omitzero"`
	Explained     *finite      `json:"explained,omitempty"`
	Curve         []curvePoint `json:"curve,omitempty"`
	Outside       *int64       `json:"outside,omitempty"`

	// These differ between runs, so they are left out unless asked for.
	Seconds     *float64        `json:"seconds,omitempty"`
	LoadSeconds float64         `json:"load_seconds,omitempty"`
	Passes      int             `json:"passes,omitempty"`
	Threads     int             `json:"threads,omitempty"`
	Kernels     kernels.Backend `json:"kernels,omitempty"`
}

// toJSON returns one object: the codebook's keys, and then the extras.
func (r *Report) toJSON(f *Flags, stats bool) (json.RawMessage, error) {
	more := extras{
		Source: show.JSONText(r.Source), Values: r.Count, Type: r.Type, Method: f.Method,
		Column: r.Classes.Column, WeightsColumn: r.Classes.WeightsColumn, Breaks: r.Classes.Breaks,
		Explained: (*finite)(r.Explained), Outside: r.Outside, Group: r.Group,
	}
	if r.Channels != nil {
		more.ChannelsSSE = new(finite(r.Channels.SSE))
		for i, column := range r.Channels.Columns {
			more.Channels = append(more.Channels, channel{Column: column})
			for _, mean := range r.Channels.Means[i] {
				more.Channels[i].Means = append(more.Channels[i].Means, finite(mean))
			}
		}
	}
	for _, s := range r.Curve {
		more.Curve = append(more.Curve, curvePoint{s.K, finite(s.Cost), finite(s.Explained), finite(s.BIC)})
	}
	if stats {
		more.Seconds, more.LoadSeconds = new(r.Elapsed.Seconds()), r.Loading.Seconds()
		more.Passes = r.Passes
		more.Threads, more.Kernels = flags.ThreadCount(f.Threads), kernels.Active()
	}
	first, err := json.Marshal(r.book())
	if err != nil {
		return nil, err
	}
	second, err := json.Marshal(more)
	if err != nil {
		return nil, err
	}
	return slices.Concat(first[:len(first)-1], []byte(","), second[1:]), nil
}
