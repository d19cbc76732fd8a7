package kind

import (
	"bytes"
	"context"
	"io"
	"slices"

	"github.com/condense-go/condense/cmd/condense/internal/console"
	"github.com/condense-go/condense/cmd/condense/internal/show"
	"github.com/condense-go/condense/internal/format"
	"github.com/condense-go/condense/models"
)

// File is a checked model file of any kind.
type File struct {
	*models.Info
	Path string
	Data []byte
}

// Wrap puts the file's name before an error, if there is one.
func (f *File) Wrap(err error) error { return console.InFile(f.Path, err) }

// Load reads a model file, or stdin for "-".
func Load(ctx context.Context, c *console.Console, path string) (*File, error) {
	return console.Read(ctx, c, path, func(r io.Reader) (*File, error) { return ReadFile(path, r) })
}

// ReadFile reads a model file, but only the start of any other file, which is enough to refuse it.
func ReadFile(path string, r io.Reader) (*File, error) {
	data, err := io.ReadAll(io.LimitReader(r, int64(len(format.ModelMagic))))
	if err == nil && models.IsModel(data) {
		data, err = io.ReadAll(io.MultiReader(bytes.NewReader(data), r))
	}
	if err != nil {
		return nil, err
	}
	info, err := models.Inspect(data)
	return &File{Info: info, Path: path, Data: data}, err
}

// ForJSON returns info with labels that stay distinct in JSON. A table spells them the same way.
func ForJSON(info *models.Info) *models.Info {
	spelt, spelling := *info, show.JSONNames(info.Labels)
	spelt.Labels = slices.Clone(info.Labels)
	for i, label := range info.Labels {
		spelt.Labels[i] = spelling[label]
	}
	return &spelt
}

// Size is the part of eval's report that condensed models share.
type Size struct {
	NonZero       int `json:"nzf"`
	Distinct      int `json:"dof"`
	Unconstrained int `json:"unconstrained"`
	Bytes         int `json:"bytes"`
}

// SizeOf counts a model's weights.
func SizeOf(info *models.Info) Size {
	size := Size{NonZero: info.NonZero, Distinct: info.Distinct, Bytes: info.Bytes}
	for _, weights := range info.Unconstrained {
		size.Unconstrained += len(weights)
	}
	return size
}

// AddRows adds the size to a report.
func (s Size) AddRows(t *show.Table) {
	t.Add("#nzF", show.Count(s.NonZero))
	t.Add("#DoF", show.Count(s.Distinct))
	t.Add("unconstrained", show.Count(s.Unconstrained))
	t.Add("bytes", show.Count(s.Bytes))
}
