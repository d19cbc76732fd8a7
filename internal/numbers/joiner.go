package numbers

import "regexp"

// A bare comma or a single space may part two numbers or stand inside one, as
// in 1,5 or 1 234. Each run of words joined that way either could be one
// number or shows that the file uses the character as a separator.

const (
	// maxRunWords is more than the digit groups of any number written out.
	maxRunWords = 8
	// decisiveRuns is the number of runs after which a file's habit is settled.
	decisiveRuns = 1000
)

var roundThousand = regexp.MustCompile(`[1-9][, ]000\b`)

// joint is a character that may stand inside a number.
type joint struct {
	char      rune
	oneNumber *regexp.Regexp // runs that could be one number
	likely    *regexp.Regexp // those of them that raise a doubt
	advice    string
}

var (
	commaInNumber = regexp.MustCompile(`^[-+]?(` +
		`\d+,\d+([eE][-+]?\d+)?|` + // 1,5
		`[1-9]\d{0,2}(\.\d{3})+,\d+|` + // 1.234,5
		`[1-9]\d{0,2}(,\d{3})+(\.\d*)?|` + // 1,234.5
		`[1-9]\d?(,\d\d)+,\d{3}(\.\d*)?)$`) // 1,23,456
	commaJoint = joint{
		char:      ',',
		oneNumber: commaInNumber,
		likely:    commaInNumber,
		advice: "the comma may be a decimal comma or a thousands separator; " +
			"write one number like 1234.5, or put a space after a comma between numbers",
	}
	spaceJoint = joint{
		char:      ' ',
		oneNumber: regexp.MustCompile(`^[-+]?[1-9]\d{0,2}( \d{3})+(\.\d*)?$`),
		likely:    regexp.MustCompile(`^[-+]?\d\d? `), // 100 200 300 is a list
		advice: "the space may be a thousands separator; " +
			"write one number like 1234.5, or put a comma and a space between numbers",
	}
)

// joiner collects the evidence on one joint.
type joiner struct {
	*joint

	run     []byte
	words   int
	line    int64
	quoted  bool // the run starts with a quote
	settled bool

	doubtful, separating int // runs
	firstDoubt           error
	firstDoubtWords      int
}

// extend adds word to the current run if the joint alone lies before it.
func (j *joiner) extend(word []byte, before gap) bool {
	if j.words == 0 || len(word) == 0 || !before.is(j.char) {
		return false
	}
	j.words++
	if j.words <= maxRunWords {
		j.run = append(append(j.run, byte(j.char)), word...)
	}
	return true
}

func (j *joiner) start(word []byte, before gap, line int64) {
	j.run = append(j.run[:0], word...)
	j.words = 1
	j.line = line
	j.quoted = classify(before.last) == quote
}

// end judges the current run. It fails at once where the run itself shows that
// it is one number; other doubts wait for the verdict.
func (j *joiner) end(after gap) error {
	words := j.words
	j.words = 0
	if words < 2 {
		return nil
	}
	if j.quoted && classify(after.first) == quote && j.couldBeOneNumber(words) {
		return j.doubt()
	}
	switch {
	case j.settled:
	case roundThousand.Match(j.run):
		return j.doubt()
	case !j.couldBeOneNumber(words):
		j.separating++
	case j.likely.Match(j.run):
		j.doubtful++
		if j.doubtful == 1 {
			j.firstDoubt, j.firstDoubtWords = j.doubt(), words
		}
	}
	return nil
}

func (j *joiner) couldBeOneNumber(words int) bool {
	return words <= maxRunWords && j.oneNumber.Match(j.run)
}

func (j *joiner) doubt() error {
	return lineError(j.line, "%.40q is ambiguous: %s", j.run, j.advice)
}

func (j *joiner) isDue() bool { return !j.settled && j.doubtful+j.separating >= decisiveRuns }

// verdict returns the first doubt unless other runs dispel it. In a table with
// even rows one does; elsewhere a stray one may be a typing error.
func (j *joiner) verdict(ragged bool) error {
	if j.separating == 0 || ragged && j.doubtful > j.separating {
		return j.firstDoubt
	}
	return nil
}
