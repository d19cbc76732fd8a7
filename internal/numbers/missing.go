package numbers

import (
	"slices"
	"strings"
)

// missingWords stand for a missing value, in any letter case. Among plain numbers they are errors
// that say so, since nothing there marks the place of a value.
var missingWords = []string{"na", "n/a", "n.a.", "<na>", "null", "none", "nil", "missing", "?", "-"}

// missingCells do too in a table, whose row is then skipped. Among plain numbers NaN is a value,
// # starts a comment, and the others are no numbers.
var missingCells = append([]string{
	"", "#n/a", "#na", "nan", "-nan", `\n`, "--", "–", "—", ".", "..", "...", "…",
}, missingWords...)

func isMissingValue(word string) bool { return slices.Contains(missingWords, strings.ToLower(word)) }

// IsMissingCell reports whether a table's cell stands for a missing value.
func IsMissingCell(cell string) bool {
	cell = strings.TrimSpace(cell)
	return len(cell) <= len("missing") && slices.Contains(missingCells, strings.ToLower(cell))
}
