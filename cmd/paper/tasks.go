package main

import "fmt"

// task is one of the paper's experiments.
type task struct {
	name, title string
	train, test string
	// scores lists keys of eval's report. The first is plotted.
	scores []string
	rows   func() []row
}

// row is one training. A dense one has no zeta.
type row struct {
	method string
	zeta   int
	flags  string
	// start names the dense row that this one condenses, if any.
	start string
}

func (r row) name() string {
	if r.zeta == 0 {
		return r.method
	}
	return fmt.Sprintf("%s-%d", r.method, r.zeta)
}

var titles = map[string]string{
	"l2": "L2", "l1": "L1", "dense": "dense default",
	"qt": "QT", "admm": "DC-ADMM", "admmpp": "DC-ADMM++", "staged": "default",
}

var zetas = []int{4, 2, 1}

var tasks = []task{
	{
		name: "tagger", title: "Entities: BC5CDR", train: "ner/bc5cdr/train.tsv", test: "ner/bc5cdr/test.tsv",
		scores: []string{"f1", "comp"}, rows: taggerRows,
	},
	{
		name: "parser", title: "Parsing: UD English EWT", train: "treebank/en_ewt-ud-train.conllu", test: "treebank/en_ewt-ud-test.conllu",
		scores: []string{"uas", "las", "comp"}, rows: parserRows,
	},
}

// taggerRows has ρ as tuned on devel.tsv. DC-ADMM is given the levels that the
// default learns, rounded.
func taggerRows() []row {
	rows := []row{{method: "l2", flags: "--dense --l2 0.3"}, {method: "l1", flags: "--dense --l1 0.1"}, {method: "dense", flags: "--dense"}}
	levels := map[int]string{4: "0.2,0.4,0.8,1.5", 2: "0.3,0.8", 1: "0.5"}
	const loop = "--method paper --rho 3 --iterations 30 "
	for _, z := range zetas {
		zeta := fmt.Sprint("--zeta ", z)
		rows = append(rows,
			row{"qt", z, "--l1 0.1 --method qt " + zeta, "l1"},
			row{"admm", z, loop + "--levels " + levels[z], ""},
			row{"admmpp", z, loop + zeta, ""},
			row{"staged", z, zeta, "dense"})
	}
	return rows
}

// parserRows has ρ as tuned on the development file.
func parserRows() []row {
	rows := []row{{method: "l2", flags: "--dense"}, {method: "l1", flags: "--dense --l1 0.2"}}
	levels := map[int]string{4: "0.03,0.06,0.12,0.24", 2: "0.06,0.12", 1: "0.08"}
	const loop = "--method paper --rho 120 --iterations 8 "
	for _, z := range zetas {
		zeta := fmt.Sprint("--zeta ", z)
		rows = append(rows,
			row{"qt", z, "--l1 0.2 --method qt " + zeta, ""},
			row{"admm", z, loop + "--levels " + levels[z], ""},
			row{"admmpp", z, loop + zeta, ""},
			row{"staged", z, zeta, ""})
	}
	return rows
}
