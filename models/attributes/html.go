package attributes

import (
	"regexp"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

var htmlTag = regexp.MustCompile(`</?[a-zA-Z][a-zA-Z0-9:]*(\s[^<>]*)?/?>`)

// inlineTags do not end a line.
var inlineTags = setOf("a abbr b big code em font i label mark s small span strong sub sup u")

// page is the text of some HTML, and the pairs that its tables and definition lists hold.
type page struct {
	text  []byte
	pairs [][2]string
	// cells lists those of the row so far, whose text is the end of text.
	cells []cell
}

type cell struct {
	start   int
	heading bool
}

// readHTML returns plain text as it is, but for entities.
func readHTML(text string) (plain string, pairs [][2]string) {
	if !strings.Contains(text, "<") || !htmlTag.MatchString(text) {
		return html.UnescapeString(text), nil
	}
	var p page
	hidden := false
	for z := html.NewTokenizer(strings.NewReader(text)); ; {
		switch kind := z.Next(); kind {
		case html.ErrorToken:
			p.endRow()
			return string(p.text), p.pairs
		case html.TextToken:
			if !hidden {
				p.text = append(p.text, z.Text()...)
			}
		case html.StartTagToken, html.SelfClosingTagToken, html.EndTagToken:
			name, _ := z.TagName()
			tag := atom.Lookup(name)
			hidden = kind == html.StartTagToken && (tag == atom.Script || tag == atom.Style)
			p.addTag(tag, kind != html.EndTagToken)
		case html.CommentToken, html.DoctypeToken:
		}
	}
}

func (p *page) addTag(tag atom.Atom, opens bool) {
	switch {
	case inlineTags[tag.String()]:
		return
	case tag == atom.Table && opens: // the row around it is only for layout
		p.cells = p.cells[:0]
	case tag == atom.Tr || tag == atom.Table || tag == atom.Dl || tag == atom.Dt && opens:
		p.endRow()
	}
	p.text = append(p.text, '\n')
	isSecondValue := tag == atom.Dd && len(p.cells) > 1
	if opens && !isSecondValue && (tag == atom.Td || tag == atom.Th || tag == atom.Dt || tag == atom.Dd) {
		p.cells = append(p.cells, cell{len(p.text), tag == atom.Th})
	}
}

// endRow takes a row out of the text if it is a name and a value, or several whose names are marked as such.
func (p *page) endRow() {
	cells := p.cells
	p.cells = p.cells[:0]
	var pairs [][2]string
	for i := 0; i < len(cells) && len(cells)%2 == 0; i += 2 {
		end := len(p.text)
		if i+2 < len(cells) {
			end = cells[i+2].start
		}
		name := tidy(string(p.text[cells[i].start:cells[i+1].start]))
		bare := strings.TrimRightFunc(name, isColon)
		isMarked := len(cells) == 2 || cells[i].heading || bare != name
		isName := !strings.ContainsFunc(bare, isColon) && strings.Count(bare, " ") < maxCellWords
		if !isMarked || !isName || cells[i+1].heading {
			return
		}
		pairs = append(pairs, [2]string{bare, string(p.text[cells[i+1].start:end])})
	}
	if len(pairs) > 0 {
		p.pairs = append(p.pairs, pairs...)
		p.text = p.text[:cells[0].start]
	}
}

// maxCellWords tells a name from a column of prose.
const maxCellWords = 8
