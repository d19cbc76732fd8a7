// Package attributes is the command that turns product listings into a table, and the kind of model that judges its
// synonyms.
package attributes

import (
	"context"
	"fmt"
	"io"
	"runtime/debug"
	"strings"

	"github.com/condense-go/condense/cmd/condense/internal/console"
	"github.com/condense-go/condense/cmd/condense/internal/kind"
	"github.com/condense-go/condense/cmd/condense/internal/show"
	"github.com/condense-go/condense/internal/format"
	"github.com/condense-go/condense/internal/wholefile"
	"github.com/condense-go/condense/models/attributes"
)

// Command is "condense attributes".
type Command struct {
	Listings []string `arg:"" optional:"" default:"-" help:"JSON lines or tables, plain or gzipped; by default, stdin."`

	MinSellers int    `default:"2" placeholder:"N" help:"Drop names that fewer sellers use (default: 2)."`
	Model      string `single:"" placeholder:"MODEL" help:"Judge synonyms by a model from condense train synonyms."`
	Values     int    `default:"5" placeholder:"N" help:"List so many of the commonest values (default: 5)."`
	Ranges     int    `default:"3" placeholder:"N" help:"The most ranges of a numeric attribute (default: 3)."`
	Out        string `single:"" short:"o" placeholder:"FILE" help:"Write a row for each listing, as CSV or .tsv."`
	Threads    int    `placeholder:"N" help:"The most threads to use (default: all)."`
	JSON       bool   `help:"Print JSON."`

	inputFlags `group:"Input"`
}

// Help is the text under the usage.
func (*Command) Help() string {
	return `A listing is a JSON object with any of id, category, seller, title, description and specs, or a row
of a table. Names come from the specs, and from text such as "Colour: red". Synonyms are merged,
and a numeric attribute gets ranges. A listing without a seller counts as a seller of its own.

Examples:

	condense attributes listings.jsonl.gz --out table.csv
	condense attributes shop.csv --text-column Body --seller-column Vendor --json`
}

// Run prints the attributes, and writes their table.
func (cmd *Command) Run(ctx context.Context, c *console.Console) error {
	settings := attributes.Settings{
		MinSellers: cmd.MinSellers, Values: cmd.Values, Ranges: cmd.Ranges, Threads: cmd.Threads,
	}
	if min(cmd.MinSellers, cmd.Values, cmd.Ranges) < 1 {
		return console.Usagef("--min-sellers, --values and --ranges must be above 0")
	}
	if err := settings.Validate(); err != nil {
		return console.UsageError{Err: err}
	}
	read := append([]string{cmd.Model}, cmd.Listings...)
	if console.StdinTwice(read...) {
		return kind.ErrStdinTwice
	}
	if err := c.AddInputs(read...); err != nil {
		return err
	}
	out, err := c.AddOptionalOutput(cmd.Out)
	if err != nil {
		return err
	}
	if cmd.Model != "" {
		file, err := kind.Load(ctx, c, cmd.Model)
		if err != nil {
			return err
		}
		settings.Model, err = attributes.Load(file.Data)
		if err != nil {
			return file.Wrap(err)
		}
	}
	return cmd.find(ctx, c, settings, out)
}

type report struct {
	Skipped int `json:"skipped"`
	*attributes.Catalog
}

func (cmd *Command) find(ctx context.Context, c *console.Console, s attributes.Settings, out *wholefile.Output) error {
	const gcPercent = 50 // the listings are kept with few pointers, so collecting often costs little
	defer debug.SetGCPercent(debug.SetGCPercent(gcPercent))
	in, err := cmd.open(ctx, c, cmd.Listings, cmd.Threads)
	defer in.close()
	if err != nil {
		return err
	}
	meter := c.StartMeter("reading")
	s.Progress = meter.Label
	catalog, err := attributes.Find(ctx, in.source(0, len(in.files)), s)
	meter.Stop()
	if err != nil {
		return err
	}
	r := report{in.noteSkipped(c), catalog}
	if len(r.Attributes) == 0 && r.Rare > 0 {
		c.Notef("no name has enough sellers; --min-sellers 1 keeps all %s", show.Count(r.Rare))
	}
	if out != nil {
		if err := cmd.write(ctx, c, catalog, out); err != nil {
			return err
		}
	}
	if cmd.JSON {
		return c.PrintJSON(r)
	}
	r.print(c)
	return nil
}

func (cmd *Command) write(ctx context.Context, c *console.Console, catalog *attributes.Catalog,
	out *wholefile.Output,
) error {
	written, separator := format.CSV, ','
	if format.Extension(cmd.Out) == "tsv" {
		written, separator = format.TSV, '\t'
	}
	c.NoteExtension(cmd.Out, written)
	if err := c.Write(out, func(w io.Writer) error { return catalog.WriteTable(ctx, w, separator) }); err != nil {
		return err
	}
	return c.Commit(ctx)
}

func (r report) print(c *console.Console) {
	for _, a := range r.Attributes {
		t := show.NewTable()
		t.Add("attribute", a.Name)
		if a.Category != "" {
			t.Add("category", a.Category)
		}
		if len(a.Names) > 1 {
			t.Add("synonyms", strings.Join(a.Names[1:], ", "))
		}
		t.Add("sellers", fmt.Sprintf("%s, in %s of the listings", show.Count(a.Sellers), show.Count(a.Listings)))
		t.Add("values", counted(a.Values, func(v attributes.Value) (string, int) { return v.Text, v.Listings }))
		for _, f := range a.Facets {
			t.Add("ranges", counted(f.Ranges, func(r attributes.Range) (string, int) { return r.Label, r.Values }))
		}
		c.PrintTable(t)
		c.Printf("\n")
	}
	t := show.NewTable()
	t.Add("listings", show.Count(r.Listings))
	t.Add("attributes", show.Count(len(r.Attributes)))
	t.Add("rare names", show.Count(r.Rare))
	c.PrintTable(t)
}

// counted lists texts, each cut short and with its count.
func counted[T any](items []T, split func(T) (string, int)) string {
	const mostCharacters = 40
	list := make([]string, len(items))
	for i, item := range items {
		text, count := split(item)
		if letters := []rune(text); len(letters) > mostCharacters {
			text = string(letters[:mostCharacters-1]) + "…"
		}
		list[i] = fmt.Sprintf("%s (%s)", text, show.Count(count))
	}
	return strings.Join(list, ", ")
}
