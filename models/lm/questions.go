package lm

import (
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
)

// Question is a sentence with a gap, and the options to fill it.
type Question struct {
	// Before and After are the text around the gap, with any spaces next to it.
	Before, After string
	Options       []string
	// Answer is the right option, or empty if that is not known.
	Answer string
	// Label is the question's number in a file of the challenge, and Line where it starts in its file.
	Label string
	Line  int
}

// maxOptions times the length of a sentence bounds the work for a line.
const maxOptions = 1000

// ErrNoGap is what [ParseQuestion] returns for a plain sentence.
var ErrNoGap = errors.New("the sentence has no gap of three or more underscores")

var gap = regexp.MustCompile(`_{3,}`)

// ParseQuestion reads a line that holds a sentence with a gap of three or more underscores, and then any options,
// all between tabs.
func ParseQuestion(line string) (Question, error) {
	if !strings.Contains(line, "___") {
		return Question{}, ErrNoGap
	}
	sentence, options, _ := strings.Cut(strings.Trim(line, spaces), "\t")
	parts := gap.Split(sentence, 3)
	switch len(parts) {
	case 1:
		return Question{}, errors.New("the gap comes after a tab, but the sentence must be first and its options last")
	case 3:
		return Question{}, errors.New("the sentence has more than one gap")
	}
	q := Question{Before: parts[0], After: parts[1]}
	for option := range strings.SplitSeq(options, "\t") {
		if trimmed := strings.TrimSpace(option); trimmed != "" {
			q.Options = append(q.Options, trimmed)
		}
		if len(q.Options) > maxOptions {
			return Question{}, fmt.Errorf("the question has over %d options", maxOptions)
		}
	}
	return q, nil
}

// The lines of the MSR Sentence Completion Challenge's files.
var (
	// "1) I could _____ to it." and then "a) swear"
	humanQuestion = regexp.MustCompile(`^(\d+)\)[\s\pZ]+(.*___.*)$`)
	humanOption   = regexp.MustCompile(`^([a-zA-Z])\)[\s\pZ]+(.+)$`)
	// "1a) I could [swear] to it ."
	machineOption = regexp.MustCompile(`^(\d+)([a-zA-Z])\)[\s\pZ]+([^[]*)\[([^]]+)\](.*)$`)
	// "1) [a] swear"
	humanAnswer = regexp.MustCompile(`^(\d+)\)[\s\pZ]+\[([a-zA-Z])\][\s\pZ]*(.*)$`)
)

func looksLikeQuestion(line string) bool {
	q, _ := ParseQuestion(line)
	return len(q.Options) > 0 || humanQuestion.MatchString(line) || machineOption.MatchString(line)
}

// ReadQuestions reads questions that each have options: a line each as for [ParseQuestion], or in the human or the
// machine format of the MSR Sentence Completion Challenge. Lines before the first question are a title.
func ReadQuestions(ctx context.Context, r io.Reader) ([]Question, error) {
	text, err := openText(ctx, r)
	if err != nil {
		return nil, err
	}
	var questions questionList
	if _, err := eachLine(text, questions.add); err != nil {
		return nil, err
	}
	if len(questions) == 0 {
		return nil, errors.New("there are no questions: each needs a gap of three or more underscores, and options")
	}
	for _, q := range questions {
		if len(q.Options) == 0 {
			return nil, atLine(q.Line, errors.New("the question has no options; they follow it, each after a tab"))
		}
	}
	return questions, nil
}

type questionList []Question

func (l *questionList) add(number int, line string) error {
	if match := machineOption.FindStringSubmatch(line); match != nil {
		q := Question{Label: match[1], Before: match[3], After: match[5], Line: number}
		return l.addMachineOption(q, match[2], match[4])
	}
	if match := humanOption.FindStringSubmatch(line); match != nil && len(*l) > 0 && !gap.MatchString(line) {
		return l.addOption(match[1], match[2])
	}
	label := ""
	if match := humanQuestion.FindStringSubmatch(line); match != nil {
		label, line = match[1], match[2]
	}
	q, err := ParseQuestion(line)
	if err == ErrNoGap && len(*l) == 0 {
		return nil
	}
	q.Label, q.Line = label, number
	*l = append(*l, q)
	return err
}

func (l *questionList) addMachineOption(q Question, letter, option string) error {
	if len(*l) == 0 || (*l)[len(*l)-1].Label != q.Label {
		*l = append(*l, q)
	}
	if first := (*l)[len(*l)-1]; first.Before != q.Before || first.After != q.After {
		return fmt.Errorf("outside its brackets, the sentence differs from that of line %d", first.Line)
	}
	return l.addOption(letter, option)
}

func (l questionList) addOption(letter, option string) error {
	q := &l[len(l)-1]
	if indexOfLetter(letter) != len(q.Options) {
		return fmt.Errorf("option %s) is out of order: the question has %d before it", letter, len(q.Options))
	}
	q.Options = append(q.Options, option)
	return nil
}

// indexOfLetter takes one letter of the English alphabet.
func indexOfLetter(letter string) int { return int(strings.ToLower(letter)[0] - 'a') }
