package files

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/condense-go/condense/internal/format"
	"github.com/condense-go/condense/internal/input"
	"github.com/condense-go/condense/internal/packfile"
	"github.com/condense-go/condense/internal/remedy"
	"github.com/condense-go/condense/internal/textio"
	"github.com/condense-go/condense/quant/packed"
)

const (
	defaultPackBits = 4
	// leastPacked is the size below which a table costs more than it is worth.
	leastPacked = 2048
	// keptReason is released as JSON, and so names the flag.
	keptReason = "matches --keep"
	// unnamedTensor is the name under which an array without one is stored.
	unnamedTensor = "array"
)

// packJob is the packing of one model.
type packJob struct {
	PackSettings
	manifest *packfile.Manifest
	tensors  []*packTensor // in the manifest's order
}

// packTensor is one tensor's way through the job.
type packTensor struct {
	name       string
	index      int // in the manifest
	array      *input.Array
	importance []*input.Array // its own, and those of its twins
	statistics *layerStatistics
	twin       *packTensor // an earlier tensor that it equals
	reason     string      // why it is copied; empty if it is to be packed
	bands      []*band

	size          int64 // in the output
	relativeError float64
	rows          packed.Report
	calibrated    bool
}

// recipe is what may differ between the tensors of a job. Without scales, block is 0.
type recipe struct{ bits, block int }

func newPackJob(ctx context.Context, f *File, s PackSettings) (*packJob, error) {
	file, err := f.arrays()
	if err != nil {
		return nil, err
	}
	job := &packJob{PackSettings: s, manifest: file.Manifest()}
	switch {
	case file.Format() == format.Text:
		return nil, fmt.Errorf("%s: plain numbers have no shape to pack; give a .safetensors, .npz or .npy file",
			file.Name())
	case file.IsPacked():
		return nil, remedy.PackOriginal.Mark(fmt.Errorf("%s: %w", file.Name(), alreadyPacked{}))
	case !file.Format().Named:
		job.manifest.Tensors[0].Name = unnamedTensor
	}
	common := recipe{bits: cmp.Or(s.Bits, defaultPackBits)}
	if s.hasScales() {
		common.block = cmp.Or(s.Block, packfile.DefaultBlock)
	}
	for i, array := range file.Arrays() {
		t := &packTensor{name: job.manifest.Tensors[i].Name, index: i, array: array}
		t.reason = reasonToCopy(array)
		if t.reason == "" {
			t.bands = []*band{{end: int(array.Shape[0]), recipe: common}}
		}
		job.tensors = append(job.tensors, t)
	}
	for _, pattern := range s.Keep {
		if err := job.keep(pattern); err != nil {
			return nil, badSetting("Keep", "%q: %w", pattern, err)
		}
	}
	if unlisted := file.Unlisted(); len(unlisted) > 0 {
		job.warnf("%s: left out, since the index does not list them: %s", file.Name(), someOf(unlisted))
	}
	job.copyScales()
	err = job.findTwins(ctx)
	if err == nil && s.Importance != nil {
		err = job.findImportance()
	}
	if err == nil && s.Calibration != nil {
		err = job.findCalibration(ctx)
	}
	return job, err
}

// alreadyPacked is ErrPacked in the words that suit packing.
type alreadyPacked struct{}

func (alreadyPacked) Error() string { return "is already packed" }

func (alreadyPacked) Unwrap() error { return ErrPacked }

func reasonToCopy(array *input.Array) string {
	switch {
	case !array.Type.IsFloat():
		return "type " + array.Type.String()
	case len(array.Shape) == 1:
		return "one-dimensional"
	case array.Len() < leastPacked:
		return fmt.Sprintf("under %d,%03d weights", leastPacked/1000, leastPacked%1000)
	}
	return ""
}

// keep marks the tensors that match a shell pattern, in which * also matches /.
// A pattern that matches nothing is a mistake that would cost precision unseen.
func (job *packJob) keep(pattern string) error {
	flat := strings.NewReplacer("/", "\x00").Replace
	used := false
	for _, t := range job.tensors {
		if matches, _ := path.Match(flat(pattern), flat(t.name)); matches || pattern == t.name {
			t.reason, used = keptReason, true
		}
	}
	if used {
		return nil
	}
	if _, err := path.Match(pattern, ""); err != nil {
		return err
	}
	return remedy.ListTensors.Mark(
		errors.New("matches no tensor; it is a shell pattern for the whole name, such as '*embed*'"))
}

func (job *packJob) warnf(format string, args ...any) {
	if job.Warn != nil {
		job.Warn(fmt.Errorf(format, args...))
	}
}

// toPack lists the tensors that are stored, and not as copies.
func (job *packJob) toPack() []*packTensor {
	isLeft := func(t *packTensor) bool { return t.reason != "" || t.twin != nil }
	return slices.DeleteFunc(slices.Clone(job.tensors), isLeft)
}

// write packs or copies every tensor into out, and returns the size of the file.
func (job *packJob) write(ctx context.Context, out io.WriterAt) (int64, error) {
	container, err := packfile.NewWriter(out, job.manifest)
	if err != nil {
		return 0, err
	}
	var ordered []*packTensor
	for _, i := range container.Order() {
		ordered = append(ordered, job.tensors[i])
	}
	packing := startStage(job.Progress, "packing", countWeights(ordered))

	err = eachInOrder(ctx, ordered, threadCount(job.Threads), job.pack, func(t *packTensor, data []byte) error {
		entry := &job.manifest.Tensors[t.index]
		form, stored := packfile.Packed, io.Reader(bytes.NewReader(data))
		if t.reason != "" {
			original, err := t.array.OpenBytes()
			if err != nil {
				return err
			}
			form, stored = entry.Form, original
		}
		err := container.Put(form, textio.Cancellable(ctx, stored))
		t.size = entry.Size
		packing.add(t.array.Len())
		return err
	})
	if err != nil {
		return 0, err
	}
	return container.Finish()
}

func countWeights(tensors []*packTensor) int64 {
	var n int64
	for _, t := range tensors {
		n += t.array.Len()
	}
	return n
}
