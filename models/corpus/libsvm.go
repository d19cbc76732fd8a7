package corpus

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
)

// parseLIBSVM reads "label index:value …", where the label may be missing,
// and returns the features in order of index.
func (r *Reader) parseLIBSVM(line []byte) (example Example, err error) {
	line, _, _ = bytes.Cut(line, []byte("#"))
	first, rest := cutField(line)
	switch {
	case bytes.IndexByte(first, ':') < 0:
		example.Label, err = r.label(first, numericLabel)
		if err != nil {
			return example, err
		}
		line = rest
	case r.RequireLabels:
		return example, fmt.Errorf("no label before %s", quote(first))
	}
	example.Features, err = r.parseFeatures(line)
	return example, err
}

// parseFeatures reads the pairs of a line into spare memory, which many examples share.
func (r *Reader) parseFeatures(line []byte) (features []Feature, err error) {
	const (
		spareFeatures = 4096       // one allocation of 64 KB serves many short lines
		minPairSize   = len("1:1") // so that a line of colons cannot claim much memory
	)
	if most := bytes.Count(line, []byte(":")); most > len(r.spare) {
		r.spare = make([]Feature, max(min(most, len(line)/minPairSize), spareFeatures))
	}
	features = r.spare[:0]
	ascending := true
	for len(line) > 0 {
		feature, size := shortPair(line)
		if size > 0 {
			line = skipSpace(line[size:])
		} else {
			var field []byte
			field, line = cutField(line)
			if bytes.HasPrefix(field, []byte("qid:")) {
				continue
			}
			feature, err = parsePair(field)
			if err != nil {
				return nil, err
			}
		}
		if len(features) > 0 && feature.Index <= features[len(features)-1].Index {
			ascending = false
		}
		features = append(features, feature)
	}
	if len(features) == 0 {
		return nil, nil
	}
	if !ascending {
		if err := sortFeatures(features); err != nil {
			return nil, err
		}
	}
	r.spare = r.spare[min(len(features), len(r.spare)):]
	return slices.Clip(features), nil
}

// sortFeatures sorts by index, and refuses one that occurs twice.
func sortFeatures(features []Feature) error {
	slices.SortFunc(features, func(a, b Feature) int { return cmp.Compare(a.Index, b.Index) })
	for i := 1; i < len(features); i++ {
		if features[i].Index == features[i-1].Index {
			return fmt.Errorf("index %d occurs twice", features[i].Index)
		}
	}
	return nil
}

// shortPair reads the commonest pair, an index with a value of one digit, and
// returns its size, or 0 if the line starts with something else.
func shortPair(line []byte) (Feature, int) {
	const maxDigits = 9 // so that the index cannot overflow
	// A byte below '0' wraps round when that is subtracted, so one comparison finds a digit.
	var index uint32
	i := 0
	for ; i < min(len(line), maxDigits) && line[i]-'0' <= 9; i++ {
		index = index*10 + uint32(line[i]-'0')
	}
	if i == 0 || i+1 >= len(line) || line[i] != ':' || line[i+1]-'0' > 9 || i+2 < len(line) && !isSpace(line[i+2]) {
		return Feature{}, 0
	}
	return Feature{Index: index, Value: float64(line[i+1] - '0')}, i + 2
}

func parsePair(field []byte) (Feature, error) {
	left, right, ok := bytes.Cut(field, []byte(":"))
	if !ok {
		return Feature{}, fmt.Errorf("%s is not index:value", quote(field))
	}
	index, err := strconv.ParseUint(string(left), 10, 32)
	if err != nil {
		return Feature{}, fmt.Errorf("the index in %s is not a whole number from 0 to %d",
			quote(field), uint32(math.MaxUint32))
	}
	value, err := parseNumber(right)
	switch {
	case err != nil && bytes.ContainsAny(right, ",;"):
		return Feature{}, fmt.Errorf("the value in %s is not a number: "+
			"write a decimal point, and spaces between pairs", quote(field))
	case err != nil || math.IsNaN(value) || math.IsInf(value, 0):
		return Feature{}, fmt.Errorf("the value in %s is not a finite number", quote(field))
	}
	return Feature{Index: uint32(index), Value: value}, nil
}

// parseNumber also takes the minus sign of typeset text.
func parseNumber(word []byte) (float64, error) {
	if rest, ok := bytes.CutPrefix(word, []byte("−")); ok {
		word = append([]byte("-"), rest...)
	}
	return strconv.ParseFloat(string(word), 64)
}

// numericLabel gives a number its plainest spelling, and leaves a word as it is.
func numericLabel(word []byte) (string, error) {
	if bytes.ContainsAny(word, ",;") {
		return "", fmt.Errorf("label %s holds a comma or semicolon: "+
			"an example has one label, and spaces between its fields", quote(word))
	}
	// Whole numbers come first, as float64 would merge long ones.
	whole, err := strconv.ParseInt(string(word), 10, 64)
	if err == nil {
		return strconv.FormatInt(whole, 10), nil
	}
	if errors.Is(err, strconv.ErrRange) {
		return string(word), nil
	}
	const exactBelow = 1 << 53 // from here on, float64 skips whole numbers
	v, err := parseNumber(word)
	switch {
	case err == nil && math.Abs(v) < exactBelow:
		return strconv.FormatFloat(v+0, 'f', -1, 64), nil // adding 0 turns −0 into 0
	case math.IsNaN(v):
		return "", fmt.Errorf("label %s stands for a missing value", quote(word))
	}
	return string(word), nil
}
