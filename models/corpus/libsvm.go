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
	if first, rest := cutField(line); bytes.IndexByte(first, ':') < 0 {
		if example.Label, err = r.label(first, numericLabel); err != nil {
			return example, err
		}
		line = rest
	} else if r.RequireLabels {
		return example, fmt.Errorf("no label before %s", quote(first))
	}

	if most := bytes.Count(line, []byte(":")); most > len(r.spare) {
		r.spare = make([]Feature, max(min(most, len(line)/3), 4096))
	}
	features, ascending := r.spare[:0], true
	for len(line) > 0 {
		feature, size := shortPair(line)
		if size > 0 {
			line = skipSpace(line[size:])
		} else {
			var field []byte
			if field, line = cutField(line); bytes.HasPrefix(field, []byte("qid:")) {
				continue
			}
			if feature, err = parsePair(field); err != nil {
				return example, err
			}
		}
		if len(features) > 0 && feature.Index <= features[len(features)-1].Index {
			ascending = false
		}
		features = append(features, feature)
	}
	if !ascending {
		slices.SortFunc(features, func(a, b Feature) int { return cmp.Compare(a.Index, b.Index) })
		for i := 1; i < len(features); i++ {
			if features[i].Index == features[i-1].Index {
				return example, fmt.Errorf("index %d occurs twice", features[i].Index)
			}
		}
	}
	if len(features) > 0 {
		r.spare = r.spare[min(len(features), len(r.spare)):]
		example.Features = slices.Clip(features)
	}
	return example, nil
}

// shortPair reads the commonest pair, an index with a value of one digit, and
// returns its size, or 0 if the line starts with something else.
func shortPair(line []byte) (Feature, int) {
	var index uint32
	i := 0
	for ; i < min(len(line), 9) && line[i]-'0' <= 9; i++ {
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
		return Feature{}, fmt.Errorf("the index in %s is not a whole number from 0 to %d", quote(field), uint32(math.MaxUint32))
	}
	value, err := parseNumber(right)
	switch {
	case err != nil && bytes.ContainsAny(right, ",;"):
		return Feature{}, fmt.Errorf("the value in %s is not a number: write a decimal point, and spaces between pairs", quote(field))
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
		return "", fmt.Errorf("label %s holds a comma or semicolon: an example has one label, and spaces between its fields", quote(word))
	}
	// Whole numbers come first, as float64 would merge long ones.
	whole, err := strconv.ParseInt(string(word), 10, 64)
	if err == nil {
		return strconv.FormatInt(whole, 10), nil
	}
	if !errors.Is(err, strconv.ErrRange) {
		if v, err := parseNumber(word); err == nil && math.Abs(v) < 1<<53 {
			return strconv.FormatFloat(v+0, 'f', -1, 64), nil // adding 0 turns −0 into 0
		} else if math.IsNaN(v) {
			return "", fmt.Errorf("label %s stands for a missing value", quote(word))
		}
	}
	return string(word), nil
}
