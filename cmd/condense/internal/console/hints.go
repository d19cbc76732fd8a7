package console

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/condense-go/condense/cmd/condense/internal/show"
	"github.com/condense-go/condense/files"
	"github.com/condense-go/condense/internal/remedy"
)

// UsageError is a mistake on the command line.
type UsageError struct{ Err error }

func (e UsageError) Error() string { return e.Err.Error() }

func (e UsageError) Unwrap() error { return e.Err }

// Usagef returns a UsageError.
func Usagef(format string, args ...any) error { return UsageError{fmt.Errorf(format, args...)} }

// hints words each remedy as it follows its error. %s is the remedy's detail.
var hints = map[remedy.Kind]string{
	remedy.ChooseTensor:        "; choose one with --tensor: %s",
	remedy.ChooseWeightsTensor: "; choose one with --weights-tensor: %s",
	remedy.OmitTensor:          "; leave out --tensor",
	remedy.OmitWeightsTensor:   "; leave out --weights-tensor",
	remedy.ChooseColumn:        "; choose one with --column: %s",
	remedy.ChooseWeightsColumn: "; name its column of weights with --weights-column",
	remedy.ChooseSavedColumn:   "; the codebook is of that column, so name its counterpart with --column",
	remedy.ChooseColumnNumber:  ", or give --column-number",
	remedy.ChooseSheet:         "; choose one with --sheet: %s",
	remedy.GiveHeaderLine:      "; --header-line N says where the header is, and 0 that there is none",
	remedy.GiveEncoding:        ", or name its encoding with --encoding, such as windows-1252 or shift_jis",
	remedy.SkipRows:            "; if it belongs to the header, give --skip %s",
	remedy.NameNoData:          "; if it stands for no data, give --missing=%s",
	remedy.SkipRowOrNameNoData: "; if it belongs to the header, give --skip %s; if it stands for no data, --missing=%s",
	remedy.StripMarks:          "; if a mark follows the number, give --strip-marks",
	remedy.ExcludeRow:          "; --exclude COLUMN=TEXT leaves a row out",
	remedy.GiveOneColumn:       "; of a table, give one column of numbers",
	remedy.ReadAsTable:         "; of a table, name a column of numbers with --column",
	remedy.GiveSeparator:       ", or give --separator",
	remedy.GiveDecimal:         "; name the decimal mark with --decimal point or --decimal comma",
	remedy.TryDecimalComma:     "; if it separates thousands, give --decimal comma",
	remedy.RecheckDecimal:      " with --decimal %s",
	remedy.SkipNonFinite:       "; --skip-non-finite leaves such values out",
	remedy.RaiseMemory:         "; raise --memory from %s",
	remedy.UseStreamingMethod:  ", or in --memory, and only --method pruned can stream it",
	remedy.AskForPlainFit: ", or in --memory, and only a fit of means at one k, " +
		"without --plot, --out or --codebook, can stream it",
	remedy.RaiseLevels:  "; raise -k from %s, or ask for less",
	remedy.ListTensors:  `, and "condense inspect" lists the names`,
	remedy.OmitScales:   "; for no scales, use --one-table or --row-tables",
	remedy.PackFirst:    `; make one with "condense pack"`,
	remedy.UnpackFirst:  `; restore it with "condense unpack" first`,
	remedy.PackOriginal: `; pack the original, or run "condense unpack" first`,
	remedy.UseAsModel:   "; give it to predict, eval or inspect, as a file or as -",
}

// Message returns an error's text and the hint for its remedy, if it has one.
func Message(err error) string {
	kind, detail := remedy.Of(err)
	hint, worded := hints[kind]
	if !worded {
		return remedy.Spell(err)
	}
	if kind == remedy.RaiseMemory {
		limit, _ := strconv.ParseInt(detail, 10, 64)
		detail = show.Bytes(limit)
	}
	var details []any
	// A hint that takes several details has them with spaces between.
	for _, part := range strings.SplitN(detail, " ", strings.Count(hint, "%s")) {
		details = append(details, part)
	}
	return err.Error() + fmt.Sprintf(hint, details...)
}

var wordStart = regexp.MustCompile(`\B[A-Z]`)

// Words spells a setting's name in lower case, with a separator between its words.
func Words(setting, separator string) string {
	return strings.ToLower(wordStart.ReplaceAllString(setting, separator+"$0"))
}

// AsFlag words an error about a setting of package files for the flag of the same name.
func AsFlag(err error) error {
	bad, ok := errors.AsType[*files.SettingError](err)
	if !ok {
		return err
	}
	worded := fmt.Errorf("--%s %w", Words(bad.Setting, "-"), bad.Err)
	if kind, detail := remedy.Of(err); kind != "" {
		return kind.With(detail, worded)
	}
	return worded
}
