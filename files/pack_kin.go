package files

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/condense-go/condense/internal/packfile"
	"github.com/condense-go/condense/internal/textio"
)

// scalesName matches the last word of a tensor that says how to read another, as FP8, GPTQ, AWQ, MLX and
// bitsandbytes checkpoints name them: weight_scale_inv, scales, qzeros, weight_zero_point, biases, absmax.
var scalesName = regexp.MustCompile(`(?i)(scale|zero|biases|absmax|offset|quant_map)[^./]*$`)

// moduleOf returns a name without its last word.
func moduleOf(name string) string { return name[:max(strings.LastIndexAny(name, "./"), 0)] }

// copyScales copies the scales and zero points of every matrix that is copied. Codes mean nothing without them exact.
func (job *packJob) copyScales() {
	owners := map[string]*packTensor{}
	for _, t := range job.tensors {
		if t.reason != "" && len(t.array.Shape) > 1 && !scalesName.MatchString(t.name) {
			owners[t.name] = t
			if owners[moduleOf(t.name)] == nil || !t.array.Type.IsFloat() {
				owners[moduleOf(t.name)] = t
			}
		}
	}
	for _, t := range job.toPack() {
		if owner := owners[moduleOf(t.name)]; owner != nil && scalesName.MatchString(t.name) {
			t.reason = "belongs to " + owner.name
		}
	}
}

// findTwins marks each tensor that equals an earlier one, and so is not stored. If either is to be copied, both are.
func (job *packJob) findTwins(ctx context.Context) error {
	const startSize = 4096 // this tells nearly all apart, without a pass over the model
	var candidates []*packTensor
	for i, t := range job.tensors {
		if t.array.Len() >= leastPacked && job.manifest.Tensors[i].Form == packfile.Plain {
			candidates = append(candidates, t)
		}
	}
	alike, err := groupByContent(ctx, candidates, startSize)
	if err != nil {
		return err
	}
	for _, group := range alike {
		equal, err := groupByContent(ctx, group, 1<<62)
		if err != nil {
			return err
		}
		for _, twins := range equal {
			first := twins[0]
			for _, t := range twins[1:] {
				t.twin = first
				job.manifest.Tensors[t.index].SameAs = &first.index
				if first.reason == "" {
					first.reason = t.reason
				}
			}
		}
	}
	return nil
}

// groupByContent returns the groups of two or more that have one type and shape, and the same first bytes.
func groupByContent(ctx context.Context, tensors []*packTensor, size int64) (groups [][]*packTensor, err error) {
	byKind := map[string][]*packTensor{}
	kindOf := func(t *packTensor) string { return fmt.Sprint(t.array.Type, t.array.Spelling, t.array.Shape) }
	for _, t := range tensors {
		byKind[kindOf(t)] = append(byKind[kindOf(t)], t)
	}
	firsts := map[string]*packTensor{}
	places := map[string]int{}
	for _, t := range tensors {
		if len(byKind[kindOf(t)]) < 2 {
			continue
		}
		data, err := t.array.OpenBytes()
		if err != nil {
			return nil, err
		}
		hash := sha256.New()
		if _, err := io.Copy(hash, io.LimitReader(textio.Cancellable(ctx, data), size)); err != nil {
			return nil, err
		}
		key := string(hash.Sum([]byte(kindOf(t))))
		if firsts[key] == nil {
			firsts[key] = t
			continue
		}
		if _, grouped := places[key]; !grouped {
			places[key] = len(groups)
			groups = append(groups, []*packTensor{firsts[key]})
		}
		groups[places[key]] = append(groups[places[key]], t)
	}
	return groups, nil
}

// stored returns the tensor that stands for t in the packed file.
func (t *packTensor) stored() *packTensor {
	if t.twin != nil {
		return t.twin
	}
	return t
}
