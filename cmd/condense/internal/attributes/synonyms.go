package attributes

import (
	"context"
	"fmt"

	"github.com/condense-go/condense/cmd/condense/internal/console"
	"github.com/condense-go/condense/cmd/condense/internal/kind"
	"github.com/condense-go/condense/cmd/condense/internal/show"
	"github.com/condense-go/condense/models/attributes"
)

// Kind returns the part of each command that a model of synonyms has.
func Kind() kind.Kind {
	evaluating := new(evalFlags)
	return kind.Kind{
		Name: "synonyms", Groups: []string{"Synonyms"}, Inspect: kind.InspectAny, Serve: serve,
		Train: &struct {
			Synonyms trainCommand `cmd:"" help:"Train a model of which attribute names are synonyms."`
		}{},
		Predict: kind.Action{
			Run: predict, Help: `A model of synonyms does what "condense attributes --model" does by default.`,
		},
		Eval: kind.Action{
			Flags: evaluating, Run: evaluating.run,
			Help:     "A model of synonyms gets the precision, recall and F1 of the pairs of names in its clusters.",
			Examples: []string{"condense eval synonyms.model listings.jsonl --names names.tsv"},
		},
	}
}

func predict(ctx context.Context, c *console.Console, job kind.Job) error {
	model, err := attributes.Load(job.Model.Data)
	if err != nil {
		return job.Model.Wrap(err)
	}
	cmd := Command{Listings: []string{job.Input}, JSON: job.JSON}
	return cmd.find(ctx, c, attributes.Settings{Model: model}, nil)
}

// readExamples takes one file of labels for all the listings, or one for each file of them.
func (f inputFlags) readExamples(ctx context.Context, c *console.Console, listings, names []string, threads int) (
	*attributes.Examples, error,
) {
	in, err := f.open(ctx, c, listings, threads)
	defer in.close()
	if err != nil {
		return nil, err
	}
	var data []attributes.Labelled
	each := len(listings) / len(names)
	for i, path := range names {
		labels, err := console.Read(ctx, c, path, attributes.ReadLabels)
		if err != nil {
			return nil, err
		}
		data = append(data, attributes.Labelled{Listings: in.source(i*each, (i+1)*each), Labels: labels})
	}
	meter := c.StartMeter("reading")
	examples, err := attributes.NewExamples(ctx, data, attributes.Settings{Threads: threads, Progress: meter.Label})
	meter.Stop()
	in.noteSkipped(c)
	return examples, err
}

type evalFlags struct {
	Names      string `group:"Synonyms" single:"" placeholder:"LABELS" help:"A table of names and their attributes."`
	inputFlags `group:"Synonyms"`
}

type evalReport struct {
	Categories []categoryScore `json:"categories"`
	Bytes      int             `json:"bytes"`
}

func (f *evalFlags) run(ctx context.Context, c *console.Console, job kind.Job) error {
	model, err := attributes.Load(job.Model.Data)
	switch {
	case err != nil:
		return job.Model.Wrap(err)
	case f.Names == "":
		return console.Usagef("a model of synonyms is scored against --names")
	case console.StdinTwice(job.Model.Path, job.Input, f.Names):
		return kind.ErrStdinTwice
	}
	examples, err := f.readExamples(ctx, c, []string{job.Input}, []string{f.Names}, 0)
	if err != nil {
		return err
	}
	scores, err := examples.Score(ctx, model)
	if err != nil {
		return err
	}
	if job.JSON {
		return c.PrintJSON(evalReport{categoryScores(scores), job.Model.Bytes})
	}
	c.PrintTable(scoreTable("category", categoryScores(scores)))
	return nil
}

type categoryScore struct {
	Category string `json:"category"`
	Names    int    `json:"names"`
	Pairs    int    `json:"synonym_pairs"`
	pairScore
	Trigrams pairScore `json:"trigrams"`
}

type pairScore struct {
	Precision float64 `json:"precision"`
	Recall    float64 `json:"recall"`
	F1        float64 `json:"f1"`
}

func categoryScores(scores []attributes.Score) (all []categoryScore) {
	shares := func(s attributes.PairScore) pairScore { return pairScore{s.Precision(), s.Recall(), s.F1()} }
	for _, s := range scores {
		pairs := s.Clusters.Synonyms
		all = append(all, categoryScore{s.Category, s.Names, pairs, shares(s.Clusters), shares(s.Trigrams)})
	}
	return all
}

func scoreTable(heading string, scores []categoryScore) *show.Table {
	t := show.NewTable(heading, ">names", ">pairs", "method", ">precision", ">recall", ">F1")
	share := func(v float64) string { return fmt.Sprintf("%.3f", v) }
	for _, s := range scores {
		t.Add(s.Category, s.Names, s.Pairs, "clusters", share(s.Precision), share(s.Recall), share(s.F1))
		t.Add("", "", "", "name trigrams", share(s.Trigrams.Precision), share(s.Trigrams.Recall), share(s.Trigrams.F1))
	}
	return t
}
