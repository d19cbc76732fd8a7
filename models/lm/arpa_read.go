package lm

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var (
	// arpaStart finds the header or, so that its absence is an error, the first section.
	arpaStart = regexp.MustCompile(`(?i)(^|[\r\n])[ \t]*\\(data\\|1-grams:)[ \t]*([\r\n]|$)`)
	arpaCount = regexp.MustCompile(`(?i)^ngram\s+(\d+)\s*=\s*(\d+)$`)
)

const (
	// absentUnknownLog is what KenLM gives <unk> if a file does not list it.
	absentUnknownLog = -100
	// greatestLog is far past any sound value, and keeps every power of ten finite.
	greatestLog = 300
)

func lineOfEnd(head []byte) int { return bytes.Count(head, []byte("\n")) + 1 }

// arpaReader reads an ARPA file. Its memory grows with the rows that it has read, whatever the header promises.
type arpaReader struct {
	settings Settings
	trie     *trie
	// promised holds the header's count for each order.
	promised []int64

	started, ended bool
	// n is the order of the section being read, or 0 in the header, and rows counts its rows.
	n    int
	rows int64
	// listed says which special words the file has listed.
	listed [specialWords]bool
}

func readARPA(text io.Reader, s Settings) (*trie, error) {
	if s.threshold(MaxOrder) > 0 || s.LSA > 0 {
		return nil, errors.New("an ARPA file has no counts to prune by, and no text for LSA")
	}
	r := &arpaReader{settings: s}
	last, err := eachLine(text, func(_ int, line string) error { return r.read(line) })
	switch {
	case err != nil:
		return nil, err
	case r.ended:
		return r.trie, nil
	case r.n > 0 && r.rows < r.promised[r.n-1]:
		err = fmt.Errorf("the file is cut short after %d of its %d %d-grams", r.rows, r.promised[r.n-1], r.n)
	default:
		err = errors.New(`the file is cut short: it has no \end\`)
	}
	return nil, atLine(last, err)
}

func (r *arpaReader) read(line string) error {
	switch {
	case r.ended:
		return fmt.Errorf(`%.40q follows \end\`, line)
	case !r.started && strings.EqualFold(line, `\1-grams:`):
		return errors.New(`the n-grams start before any \data\`)
	case !r.started: // any text may come first
		r.started = strings.EqualFold(line, `\data\`)
		return nil
	case line[0] == '\\':
		return r.nextSection(line)
	case r.n == 0:
		return r.readCount(line)
	}
	return r.readRow(line)
}

func (r *arpaReader) readCount(line string) error {
	n := len(r.promised) + 1
	match := arpaCount.FindStringSubmatch(line)
	if match == nil || match[1] != strconv.Itoa(n) {
		return fmt.Errorf(`expected "ngram %d=COUNT" or \1-grams:, but found %.40q`, n, line)
	}
	if n > MaxOrder {
		return fmt.Errorf("the order must be at most %d", MaxOrder)
	}
	count, err := strconv.ParseInt(match[2], 10, 64)
	if err != nil || count > maxGrams {
		return fmt.Errorf("%.40s %d-grams are more than the %d that a model holds", match[2], n, maxGrams)
	}
	r.promised = append(r.promised, count)
	return nil
}

func (r *arpaReader) nextSection(line string) error {
	if err := r.endSection(); err != nil {
		return err
	}
	r.ended = r.n == len(r.promised)
	r.n++
	r.rows = 0
	expected := fmt.Sprintf(`\%d-grams:`, r.n)
	if r.ended {
		expected = `\end\`
	}
	if !strings.EqualFold(line, expected) {
		return fmt.Errorf("expected %s, but found %.40q", expected, line)
	}
	return r.settings.checkSize(r.trie, nil)
}

func (r *arpaReader) endSection() error {
	order := len(r.promised)
	switch {
	case order == 0:
		return errors.New(`the header has no "ngram 1=COUNT"`)
	case r.settings.Order != 0 && r.settings.Order != order:
		return fmt.Errorf("the ARPA file has order %d, not %d", order, r.settings.Order)
	case r.n == 0:
		r.trie = newTrie(order)
		r.trie.orders[0].probabilities = slices.Repeat([]float32{absentUnknownLog}, specialWords)
		r.trie.orders[0].backoffs = make([]float32, specialWords)
	case r.rows != r.promised[r.n-1]:
		return fmt.Errorf("there are %d %d-grams, but the header says %d", r.rows, r.n, r.promised[r.n-1])
	case !r.listed[startNumber] || !r.listed[endNumber]:
		return errors.New("the 1-grams lack <s> or </s>")
	case r.n == 1 && !r.listed[unknownNumber]:
		r.settings.notef("the ARPA file lacks <unk>, so an unknown word gets a log10 probability of %d",
			absentUnknownLog)
	}
	return nil
}

// arpaRow is an n-gram as a file lists it.
type arpaRow struct {
	probability, backoff float32
	words                [MaxOrder]string
}

func parseRow(line string, n int) (row arpaRow, err error) {
	field, rest := cutWord(line)
	row.probability, err = parseLog(field)
	if err != nil {
		return row, err
	}
	if row.probability > 0 {
		return row, fmt.Errorf("the log10 probability %.40s is above 0", field)
	}
	for i := range n {
		if rest == "" {
			return row, fmt.Errorf("the row has %d words, but stands among the %d-grams", i, n)
		}
		row.words[i], rest = cutWord(rest)
	}
	if rest == "" {
		return row, nil
	}
	row.backoff, err = parseLog(rest)
	if err != nil {
		return row, fmt.Errorf("expected a backoff after the %d-gram, but %w", n, err)
	}
	return row, nil
}

func parseLog(field string) (float32, error) {
	value, err := strconv.ParseFloat(field, 32)
	switch {
	case err != nil && !errors.Is(err, strconv.ErrRange) || math.IsNaN(value):
		return 0, fmt.Errorf("%.40q is not a number", field)
	case value > greatestLog:
		return 0, fmt.Errorf("%.40q is too large for a logarithm", field)
	case value < -greatestLog: // as −inf is
		return neverLog, nil
	}
	return float32(value), nil
}

func (r *arpaReader) readRow(line string) error {
	r.rows++
	if r.rows > r.promised[r.n-1] {
		return fmt.Errorf("there are more %d-grams than the header's %d", r.n, r.promised[r.n-1])
	}
	row, err := parseRow(line, r.n)
	switch {
	case err != nil:
	case r.n == len(r.promised) && row.backoff != 0:
		err = fmt.Errorf("a %d-gram has a backoff, though no order is higher", r.n)
	case r.n == 1:
		err = r.addUnigram(row)
	default:
		err = r.addGram(row)
	}
	if err != nil || r.rows%batchSize != 0 {
		return err
	}
	if r.rows%checkEvery == 0 {
		r.settings.progressf("reading %d-grams, %d%%", r.n, 100*r.rows/r.promised[r.n-1])
	}
	return r.settings.checkSize(r.trie, nil)
}

func (r *arpaReader) addUnigram(row arpaRow) error {
	unigrams, text := r.trie.orders[0], row.words[0]
	if text == "<UNK>" && !r.listed[unknownNumber] { // as the CMU toolkit spells it
		r.trie.numbers[text] = unknownNumber
	}
	number := r.trie.number(text)
	switch {
	case int(number) == len(unigrams.probabilities):
		unigrams.probabilities = append(unigrams.probabilities, row.probability)
		unigrams.backoffs = append(unigrams.backoffs, row.backoff)
	case number < specialWords && !r.listed[number]:
		r.listed[number] = true
		unigrams.probabilities[number], unigrams.backoffs[number] = row.probability, row.backoff
	default:
		return fmt.Errorf("%.40q is listed twice", text)
	}
	return nil
}

func (r *arpaReader) addGram(row arpaRow) error {
	var context, word uint32
	for i, text := range row.words[:r.n] {
		var known bool
		word, known = r.trie.numbers[text]
		switch {
		case !known:
			return fmt.Errorf("%.40q is not among the 1-grams", text)
		case i == 0:
			context = word
		case i < r.n-1:
			context = r.trie.orders[i].find(context, word)
		}
	}
	if context == none {
		return fmt.Errorf("its context %.80q is not among the %d-grams", strings.Join(row.words[:r.n-1], " "), r.n-1)
	}
	order, shorter := r.trie.orders[r.n-1], r.trie.orders[r.n-2]
	suffix := word
	if r.n > 2 {
		suffix = shorter.find(shorter.at(context).suffix, word)
	}
	if suffix == none {
		r.trie.lacksSuffixes = true
	}
	order.reserve(1)
	if _, isNew := order.add(context, word, suffix); !isNew {
		return fmt.Errorf("%.80q is listed twice", strings.Join(row.words[:r.n], " "))
	}
	order.probabilities = append(order.probabilities, row.probability)
	if r.n < len(r.promised) {
		order.backoffs = append(order.backoffs, row.backoff)
	}
	return nil
}
