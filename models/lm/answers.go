package lm

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
)

// ReadAnswers returns the questions with their answers. The file has the right option of each question on a line, in
// their order, or is in one of the challenge's formats, whose numbers name the questions.
func ReadAnswers(ctx context.Context, r io.Reader, questions []Question) ([]Question, error) {
	text, err := openText(ctx, r)
	if err != nil {
		return nil, err
	}
	a := answerSheet{questions: slices.Clone(questions), byLabel: map[string]int{}}
	for i, q := range questions {
		a.questions[i].Answer = ""
		if q.Label != "" {
			a.byLabel[q.Label] = i
		}
	}
	if _, err := eachLine(text, a.add); err != nil {
		return nil, err
	}
	if a.fault != nil && !a.isNumbered {
		return nil, a.fault
	}
	if err := checkAnswers(a.questions); err != nil {
		return nil, err
	}
	return a.questions, nil
}

type answerSheet struct {
	questions []Question
	byLabel   map[string]int
	// next is the question that a line without a number answers.
	next int
	// fault is that of the first such line that answers nothing. Before numbered lines, it is only a title.
	fault      error
	isNumbered bool
}

func (a *answerSheet) add(number int, line string) error {
	if match := machineOption.FindStringSubmatch(line); match != nil {
		return a.addNumbered(match[1], match[2], match[4])
	}
	if match := humanAnswer.FindStringSubmatch(line); match != nil {
		return a.addNumbered(match[1], match[2], match[3])
	}
	switch {
	case a.isNumbered:
		return fmt.Errorf(`%.40q is no answer such as "1) [d] swear"`, line)
	case a.fault == nil:
		a.fault = atLine(number, a.addPlain(line))
	}
	return nil
}

func (a *answerSheet) addPlain(answer string) error {
	if a.next == len(a.questions) {
		return fmt.Errorf("there are more answers than the %d questions", len(a.questions))
	}
	q := &a.questions[a.next]
	at := slices.Index(q.Options, answer)
	if at < 0 {
		at = slices.IndexFunc(q.Options, func(option string) bool { return strings.EqualFold(option, answer) })
	}
	if at < 0 {
		return fmt.Errorf("%.40q is not an option of %s", answer, q.name(a.next))
	}
	q.Answer = q.Options[at]
	a.next++
	return nil
}

// addNumbered passes over the answer to a question that was not asked. Questions without numbers go in order.
func (a *answerSheet) addNumbered(label, letter, answer string) error {
	a.isNumbered = true
	index, asked := a.byLabel[label]
	if len(a.byLabel) == 0 {
		index, asked = a.next, a.next < len(a.questions)
		a.next++
	}
	if !asked {
		return nil
	}
	q, at := &a.questions[index], indexOfLetter(letter)
	switch {
	case at >= len(q.Options) || answer != "" && !strings.EqualFold(answer, q.Options[at]):
		return fmt.Errorf("%s has no option %s) %.40q", q.name(index), letter, answer)
	case q.Answer != "":
		return fmt.Errorf("%s is answered twice", q.name(index))
	}
	q.Answer = q.Options[at]
	return nil
}

func (q *Question) name(index int) string {
	if q.Label != "" {
		return fmt.Sprintf("question %.20s", q.Label)
	}
	return fmt.Sprintf("question %d", index+1)
}

func checkAnswers(questions []Question) error {
	for i, q := range questions {
		if !slices.Contains(q.Options, q.Answer) {
			return fmt.Errorf("%s has no answer among its options", q.name(i))
		}
	}
	return nil
}
