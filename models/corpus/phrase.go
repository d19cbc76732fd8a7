package corpus

import "strings"

// Top is the label of the bracket around a whole sentence.
const Top = "TOP"

// MaxDepth is the most phrases that may lie one inside another.
const MaxDepth = 10_000

// Phrase is a node of a constituency tree. A leaf has a Word, whose tag is its Label. Any other has Children.
type Phrase struct {
	Label    string   `json:"label"`
	Word     string   `json:"word,omitempty"`
	Children []Phrase `json:"children,omitempty"`
}

// IsLeaf reports whether the phrase is a word with its tag.
func (p Phrase) IsLeaf() bool { return p.Word != "" && len(p.Children) == 0 }

// Tagged returns the words of a phrase, with their tags.
func (p Phrase) Tagged() (sentence Tagged) {
	p.addWords(&sentence)
	return sentence
}

func (p Phrase) addWords(sentence *Tagged) {
	if p.IsLeaf() {
		sentence.Tokens = append(sentence.Tokens, p.Word)
		sentence.Tags = append(sentence.Tags, p.Label)
	}
	for _, child := range p.Children {
		child.addWords(sentence)
	}
}

// String returns the phrase in brackets, on one line. Its words and labels are spelt as by [Bracketed].
func (p Phrase) String() string {
	var text strings.Builder
	p.write(&text)
	return text.String()
}

func (p Phrase) write(text *strings.Builder) {
	text.WriteByte('(')
	text.WriteString(Bracketed(p.Label))
	if p.IsLeaf() {
		text.WriteByte(' ')
		text.WriteString(Bracketed(p.Word))
	}
	for _, child := range p.Children {
		text.WriteByte(' ')
		child.write(text)
	}
	text.WriteByte(')')
}

// Bracketed spells a word or label so that it can stand in a tree: ( and ) as -LRB- and -RRB-, as treebanks do, and
// each ASCII space or control character as _.
func Bracketed(word string) string {
	const del = 0x7f
	isSpecial := func(c rune) bool { return c == '(' || c == ')' || c <= ' ' || c == del }
	if !strings.ContainsFunc(word, isSpecial) {
		return word
	}
	var spelt strings.Builder
	for _, c := range []byte(word) {
		switch {
		case c == '(':
			spelt.WriteString("-LRB-")
		case c == ')':
			spelt.WriteString("-RRB-")
		case isSpecial(rune(c)):
			spelt.WriteByte('_')
		default:
			spelt.WriteByte(c)
		}
	}
	return spelt.String()
}
