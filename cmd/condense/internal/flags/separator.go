package flags

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/condense-go/condense/internal/table"
)

// Separator is a flag of the one character that parts cells, or of its name.
type Separator string

// UnmarshalText reads the flag.
func (s *Separator) UnmarshalText(text []byte) error {
	names := map[string]Separator{"tab": "\t", `\t`: "\t", "comma": ",", "semicolon": ";", "space": " "}
	*s = cmp.Or(names[strings.ToLower(string(text))], Separator(text))
	if !table.IsSeparator(string(*s)) {
		return fmt.Errorf("%q is not one character such as ';', or tab", text)
	}
	return nil
}
