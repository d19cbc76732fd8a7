package corpus

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// The two readers share their splitter, and each must go on accepting what it does.
func TestWhereTheDialectsDiffer(t *testing.T) {
	const first = "1\ta\t_\tX\t_\t_\t0\troot\t_\t_\n"
	for name, c := range map[string]struct{ row, treeFault, columnFault string }{
		"plain":              {"2\tb\t_\tX\t_\t_\t1\tdep\t_\t_", "", ""},
		"range":              {"2-3\tb\t_\t_\t_\t_\t_\t_\t_\t_", "", ""},
		"broken range":       {"2-\tb\t_\tX\t_\t_\t1\tdep\t_\t_", "not a number, a range", ""},
		"signed head":        {"2\tb\t_\tX\t_\t_\t+1\tdep\t_\t_", "must be the ID of a word", ""},
		"empty head":         {"2\tb\t_\tX\t_\t_\t\tdep\t_\t_", "", "not the number of a word"},
		"no ID":              {"\tb\t_\tX\t_\t_\t1\tdep\t_\t_", "has 10; a comment", ""},
		"a space for a tab":  {"2\tb _\tX\t_\t_\t1\tdep\t_\t_", "has 9; a comment", ""},
		"no-break separator": {"2\u00a0b _ X _ _ 1 dep _ _", "", "has 9 columns"},
	} {
		check := func(fault string, err error) {
			if fault == "" {
				require.NoError(t, err, name)
			} else {
				require.ErrorContains(t, err, fault, name)
			}
		}
		_, err := NewTreeReader(strings.NewReader(first + c.row)).Read()
		check(c.treeFault, err)
		_, err = NewColumnReader(strings.NewReader(first + c.row)).Read()
		check(c.columnFault, err)
	}
}
