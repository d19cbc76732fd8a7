package worker

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/condense-go/condense/files"
	"github.com/condense-go/condense/internal/format"
	"github.com/condense-go/condense/internal/safetensors"
)

// packRequest's parts are the model, the importance and the calibration's path if there are any, and the output's path.
type packRequest struct {
	Pack         files.PackSettings `json:"pack"`
	Model        source             `json:"source"`
	Importance   *source            `json:"importance"`
	IsCalibrated bool               `json:"calibrated"`
}

// source is tensors, each in a part of its own. If that list is nil, it is a path in one part.
type source struct {
	Tensors  []tensor          `json:"tensors"`
	Metadata map[string]string `json:"metadata"`
}

type tensor struct {
	Name  string  `json:"name"`
	Type  string  `json:"type"`
	Shape []int64 `json:"shape"`
	// Offset and Size place it in a reply.
	Offset int64 `json:"offset"`
	Size   int64 `json:"size"`
}

func (c *call) pack(ctx context.Context) (*files.PackReport, error) {
	model, err := c.open(ctx, "the model", c.Model)
	if err != nil {
		return nil, err
	}
	defer func() { _ = model.Close() }() // only read
	settings := c.Pack
	if c.Importance != nil {
		settings.Importance, err = c.open(ctx, "the importance", *c.Importance)
		if err != nil {
			return nil, err
		}
		defer func() { _ = settings.Importance.Close() }() // only read
	}
	if c.IsCalibrated {
		settings.Calibration, err = files.Open(ctx, string(c.part()))
		if err != nil {
			return nil, err
		}
		defer func() { _ = settings.Calibration.Close() }() // only read
	}
	settings.Warn = c.warn
	return model.PackTo(ctx, string(c.part()), settings)
}

// open presents tensors as a .safetensors file, without a copy.
func (c *call) open(ctx context.Context, name string, s source) (*files.File, error) {
	if s.Tensors == nil {
		return files.Open(ctx, string(c.part()))
	}
	header := safetensors.Header{Metadata: s.Metadata}
	var data [][]byte
	for _, t := range s.Tensors {
		part := c.part()
		data = append(data, part)
		header.Tensors = append(header.Tensors,
			safetensors.Tensor{Name: t.Name, DType: t.Type, Shape: t.Shape, Size: int64(len(part))})
	}
	start, err := header.Encode(0)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	var whole joined
	for _, part := range slices.Insert(data, 0, start) {
		whole.add(part)
	}
	return files.OpenReaderAt(ctx, name, &whole, whole.size)
}

// joined reads pieces as one file.
type joined struct {
	pieces [][]byte
	ends   []int64
	size   int64
}

func (j *joined) add(piece []byte) {
	j.size += int64(len(piece))
	j.pieces, j.ends = append(j.pieces, piece), append(j.ends, j.size)
}

func (j *joined) ReadAt(p []byte, offset int64) (n int, err error) {
	first, _ := slices.BinarySearch(j.ends, offset)
	for i := first; i < len(j.pieces) && n < len(p); i++ {
		left := j.ends[i] - offset - int64(n)
		n += copy(p[n:], j.pieces[i][int64(len(j.pieces[i]))-left:])
	}
	if n < len(p) {
		return n, io.EOF
	}
	return n, nil
}

// loadPacked replies with the restored model as one .safetensors file, and with the list of its tensors.
func (c *call) loadPacked(ctx context.Context) ([]tensor, error) {
	file, err := files.Open(ctx, string(c.part()))
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }() // only read
	restored, err := c.memory.addWritten(func(w io.Writer) error {
		return file.Unpack(ctx, w, files.UnpackSettings{Format: format.Safetensors.Name})
	})
	if err != nil {
		return nil, err
	}
	header, err := safetensors.ReadHeader(bytes.NewReader(restored), int64(len(restored)))
	listed := []tensor{}
	for _, t := range header.Tensors {
		listed = append(listed, tensor{t.Name, t.DType, append([]int64{}, t.Shape...), t.Offset, t.Size})
	}
	return listed, err
}
