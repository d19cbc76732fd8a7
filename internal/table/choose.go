package table

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// Selection says which columns and rows to read.
type Selection struct {
	Values, Weights []int
	// By has the column whose cells group the rows, if there is one.
	By []int
	// A row is chosen if, for each column of Where, it matches one of those, and matches none of Exclude.
	Where, Exclude []Match
}

// Match is a cell's text in a column. Letter case and the spaces around it do not count.
type Match struct {
	Column int
	Text   string
}

// choosesBy reports whether a column groups rows, or says which to keep.
func (s *Selection) choosesBy(column int) bool {
	isIn := func(m Match) bool { return m.Column == column }
	return slices.Contains(s.By, column) || slices.ContainsFunc(s.Where, isIn)
}

// LeftOut is the group of a row that was not chosen.
const LeftOut = -1

// Chooser decides, row by row, which are read and what group each is in.
type Chooser struct {
	Selection
	header *Header

	rows    int
	groups  []int32 // by row; it ends early if the rest are all 0
	names   []string
	places  map[string]int32 // of the names
	isFound []bool           // for each match, whether any row has it
	notUTF8 bool             // some cell that was compared
}

// NewChooser returns one that has seen no row.
func NewChooser(h *Header, s Selection) *Chooser {
	return &Chooser{
		Selection: s, header: h, places: map[string]int32{}, isFound: make([]bool, len(s.Where)+len(s.Exclude)),
	}
}

// Columns returns those whose cells Add takes, in order.
func (c *Chooser) Columns() (columns []int) {
	for _, m := range slices.Concat(c.Where, c.Exclude) {
		columns = append(columns, m.Column)
	}
	return append(columns, c.By...)
}

// Add reports whether the next row is chosen.
func (c *Chooser) Add(cells []string) bool {
	if len(cells) == 0 {
		c.rows++
		return true
	}
	if !c.matches(cells) {
		c.Pass()
		return false
	}
	if len(c.By) == 0 {
		c.rows++
		return true
	}
	name := strings.TrimSpace(cells[len(cells)-1])
	place, isKnown := c.places[name]
	if !isKnown {
		name = strings.Clone(name) // a cell keeps its whole row in memory
		place = int32(len(c.names))
		c.places[name], c.names = place, append(c.names, name)
	}
	c.setGroup(place)
	return true
}

// Pass leaves out the next row.
func (c *Chooser) Pass() { c.setGroup(LeftOut) }

func (c *Chooser) setGroup(group int32) {
	c.groups = append(c.groups, make([]int32, c.rows-len(c.groups))...)
	c.groups = append(c.groups, group)
	c.rows++
}

func (c *Chooser) matches(cells []string) bool {
	has := func(i int, m Match) bool {
		found := strings.EqualFold(strings.TrimSpace(cells[i]), strings.TrimSpace(m.Text))
		c.isFound[i] = c.isFound[i] || found
		c.notUTF8 = c.notUTF8 || !found && !utf8.ValidString(cells[i])
		return found
	}
	isChosen := true
	for _, wanted := range c.Where {
		isMet := false
		for i, m := range c.Where {
			isMet = m.Column == wanted.Column && has(i, m) || isMet
		}
		isChosen = isChosen && isMet
	}
	for i, m := range c.Exclude {
		isChosen = !has(len(c.Where)+i, m) && isChosen
	}
	return isChosen
}

// unmatched returns the matches that no row has.
func (c *Chooser) unmatched() (matches []Match) {
	for i, m := range slices.Concat(c.Where, c.Exclude) {
		if !c.isFound[i] {
			matches = append(matches, m)
		}
	}
	return matches
}

func (c *Chooser) noRowHas(m Match) error {
	return fmt.Errorf("no row has %.60q in column %.60q", m.Text, c.header.Name(m.Column))
}

// checkEncoding returns an error if a group has no readable name, or the encoding may have hidden a match.
func (c *Chooser) checkEncoding() error {
	for _, name := range c.names {
		if !utf8.ValidString(name) {
			return fmt.Errorf("%.40q in column %.60q %w", name, c.header.Name(c.By[0]), errNotUTF8)
		}
	}
	for _, m := range c.unmatched() {
		if c.notUTF8 && strings.ContainsFunc(m.Text, func(r rune) bool { return r >= utf8.RuneSelf }) {
			return fmt.Errorf("%w, which %w", c.noRowHas(m), errNotUTF8)
		}
	}
	return nil
}
