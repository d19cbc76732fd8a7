package fit

import (
	"fmt"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/condense-go/condense/cmd/condense/internal/flags"
	"github.com/condense-go/condense/files"
)

// tableFlags say how to read a table. Any of them makes text a table.
type tableFlags struct {
	Column        columnName `placeholder:"NAME" help:"The table's column of values (default: the only numeric one)."`
	WeightsColumn columnName `placeholder:"NAME" help:"The table's column of weights."`
	Decimal       decimal    `placeholder:"MARK" help:"The decimal mark, point or comma (default: the column decides)."`

	Separator flags.Separator `placeholder:"CHAR" help:"What separates cells, such as ';' or tab (default: detected)."`
}

func (f *tableFlags) table() files.TableSettings {
	return files.TableSettings{
		Column: string(f.Column), WeightsColumn: string(f.WeightsColumn),
		Decimal: string(f.Decimal), Separator: string(f.Separator),
	}
}

// columnName is a flag that names one column. A second name would be dropped unseen, so it is refused.
type columnName string

func (n *columnName) Decode(ctx *kong.DecodeContext) error {
	token, err := ctx.Scan.PopValue("string")
	if err != nil {
		return err
	}
	name := columnName(token.String())
	if *n != "" && *n != name {
		return fmt.Errorf("takes one column, but is given %q and %q; run the command once for each", *n, name)
	}
	*n = name
	return nil
}

type decimal string

func (d *decimal) UnmarshalText(text []byte) error {
	marks := map[string]decimal{"point": "point", "dot": "point", ".": "point", "comma": "comma", ",": "comma"}
	*d = marks[strings.ToLower(string(text))]
	if *d == "" {
		return fmt.Errorf("%q is not point or comma", text)
	}
	return nil
}
