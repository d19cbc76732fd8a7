package corpus

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// The columns of CoNLL-U.
const (
	conlluID = iota
	conlluForm
	conlluLemma
	conlluUPOS
	conlluXPOS
	conlluFeats
	conlluHead
	conlluDeprel
	conlluDeps
	conlluMisc
	conlluColumns
)

// dialect is one reader's rules for a row of cells. The readers accept slightly
// different rows, and files rely on each, so every difference is in this file.
type dialect int

const (
	// treeDialect is that of a TreeReader, which takes nothing but CoNLL-U. Any Unicode
	// space is white space, and a row that only seems whole is refused.
	treeDialect dialect = iota
	// columnDialect is that of a ColumnReader, which takes any columns. Only ASCII has
	// white space, since a no-break space may be a token.
	columnDialect
)

// splitting says how a row gave the wanted number of cells.
type splitting int

const (
	atTabs splitting = iota
	atSpaces
	wrongWidth
)

// split splits a row at its tabs, so that a cell may be empty or hold spaces, or at runs
// of white space if it has no tab or only that gives width cells. It drops empty cells
// past the width. Cells split at tabs keep the spaces around them: see trim.
func (d dialect) split(row string, width int) (cells []string, how splitting) {
	if !strings.Contains(row, "\t") {
		cells = d.fields(row)
		if len(cells) != width {
			return cells, wrongWidth
		}
		return cells, atSpaces
	}
	cells = strings.Split(row, "\t")
	for len(cells) > max(width, 1) && d.trim(cells[len(cells)-1]) == "" {
		cells = cells[:len(cells)-1]
	}
	// An indented row of CoNLL-U has one cell too few, and an empty one in place of its ID.
	indented := d == treeDialect && d.trim(cells[0]) == ""
	if len(cells) == width && !indented {
		return cells, atTabs
	}
	fields := d.fields(row)
	if len(fields) != width || d == treeDialect && hasSpacedCell(row, cells) {
		return cells, wrongWidth
	}
	return fields, atSpaces
}

// hasSpacedCell reports whether a row that tabs split has spaces inside a cell.
// A short row with such a word must not pass for a whole one.
func hasSpacedCell(row string, cells []string) bool {
	isSpaced := func(cell string) bool { return strings.ContainsFunc(strings.TrimSpace(cell), unicode.IsSpace) }
	return strings.Count(strings.TrimSpace(row), "\t") > 1 && slices.ContainsFunc(cells, isSpaced)
}

func (d dialect) fields(row string) []string {
	if d == treeDialect {
		return strings.Fields(row)
	}
	return strings.FieldsFunc(row, func(c rune) bool { return c <= ' ' && isSpace(byte(c)) })
}

// trim returns a cell without the spaces around it.
func (d dialect) trim(cell string) string {
	if d == treeDialect {
		return strings.TrimSpace(cell)
	}
	return strings.Trim(cell, " \r")
}

// idPattern matches the ID of a word, of a multiword range or of an empty node.
var idPattern = regexp.MustCompile(`^\d+([-.]\d+)?$`)

// isCoNLLU reports whether a file's first row is CoNLL-U. HEAD tells that from
// other files of ten numbered columns.
func isCoNLLU(cells []string) bool {
	return len(cells) == conlluColumns && idPattern.MatchString(cells[conlluID]) &&
		(cells[conlluHead] == "_" || idPattern.MatchString(cells[conlluHead]))
}

// isRangeOrEmptyNode reports whether an ID is like 1-2 or 1.1, so that its row is no
// word. A ColumnReader has no other use for IDs, and goes by the mark alone.
func (d dialect) isRangeOrEmptyNode(id string) bool {
	at := strings.IndexAny(id, "-.")
	if at < 0 || d == columnDialect {
		return at >= 0
	}
	_, first := wholeNumber(id[:at])
	_, second := wholeNumber(id[at+1:])
	return first && second
}

// head reads a trimmed HEAD cell, in which "_" is NoHead. A TreeReader also takes an
// empty cell for that, and a ColumnReader takes a number with a sign.
func (d dialect) head(cell string) (int, error) {
	if cell == "_" || cell == "" && d == treeDialect {
		return NoHead, nil
	}
	if d == treeDialect {
		head, ok := wholeNumber(cell)
		if !ok {
			return 0, fmt.Errorf("HEAD %s is out of range: it must be the ID of a word, or 0", quote([]byte(cell)))
		}
		return head, nil
	}
	head, err := strconv.Atoi(cell)
	if err != nil || head < 0 {
		return 0, fmt.Errorf("HEAD %s is not the number of a word", quote([]byte(cell)))
	}
	return head, nil
}

// wholeNumber reads digits alone, of a number that fits an int on any machine.
func wholeNumber(text string) (int, bool) {
	n, err := strconv.ParseUint(text, 10, 31)
	return int(n), err == nil
}
