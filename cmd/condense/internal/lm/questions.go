package lm

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/condense-go/condense/cmd/condense/internal/console"
	"github.com/condense-go/condense/cmd/condense/internal/kind"
	"github.com/condense-go/condense/models/lm"
)

// answersBeside returns the file whose name has "answers" where that of the questions has "questions", as the
// challenge's files do, or "" if there is none.
func answersBeside(questions string) string {
	folder, name := filepath.Split(questions)
	if !strings.Contains(name, "questions") {
		return ""
	}
	path := folder + strings.ReplaceAll(name, "questions", "answers")
	if _, err := os.Stat(path); err != nil {
		return ""
	}
	return path
}

// readQuestions reads questions and their answers, which the flag names.
func readQuestions(ctx context.Context, c *console.Console, path, answers, flag string) ([]lm.Question, error) {
	if answers == "" {
		err := fmt.Errorf("questions need their answers: give %s", flag)
		return nil, console.UsageError{Err: console.InFile(path, err)}
	}
	questions, err := console.Read(ctx, c, path, func(r io.Reader) ([]lm.Question, error) {
		return lm.ReadQuestions(ctx, r)
	})
	if err != nil {
		return nil, err
	}
	return console.Read(ctx, c, answers, func(r io.Reader) ([]lm.Question, error) {
		return lm.ReadAnswers(ctx, r, questions)
	})
}

type accuracy struct {
	Accuracy  float64 `json:"accuracy"` // from 0 to 1
	Correct   int     `json:"correct"`
	Questions int     `json:"questions"`
}

func (a accuracy) String() string { return kind.Share(a.Correct, a.Questions) }

func answerAll(ctx context.Context, model *lm.Model, questions []lm.Question) (*accuracy, error) {
	a := &accuracy{Questions: len(questions)}
	for _, q := range questions {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if _, best := model.Complete(q); q.Options[best] == q.Answer {
			a.Correct++
		}
	}
	a.Accuracy = float64(a.Correct) / float64(a.Questions)
	return a, nil
}
