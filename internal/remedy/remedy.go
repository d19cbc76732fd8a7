// Package remedy marks the errors that a user can mend by another setting or step. A leaf says
// only what is wrong. Each front end words the remedy in its own terms, such as a flag.
package remedy

import (
	"errors"
	"fmt"
)

// Kind is a remedy. Where it has a detail, its comment says what that is.
type Kind string

// The remedies.
const (
	ChooseTensor        Kind = "choose a tensor"            // the names to choose from
	ChooseWeightsTensor Kind = "choose a tensor of weights" // the same
	OmitTensor          Kind = "name no tensor"
	OmitWeightsTensor   Kind = "name no tensor of weights"
	ChooseColumn        Kind = "choose a column" // the names to choose from
	ChooseWeightsColumn Kind = "choose a column of weights"
	ChooseSavedColumn   Kind = "choose the counterpart of the codebook's column"
	ChooseColumnNumber  Kind = "choose the column by its number"
	ChooseSheet         Kind = "choose a sheet" // the names to choose from
	GiveHeaderLine      Kind = "give the line of the header"
	GiveEncoding        Kind = "give the encoding"
	SkipRows            Kind = "skip rows under the header"                 // how many
	NameNoData          Kind = "name what stands for no data"               // the text, in quotes unless it is a number
	SkipRowOrNameNoData Kind = "skip rows, or name what stands for no data" // both, with a space
	StripMarks          Kind = "strip the marks after numbers"
	ExcludeRow          Kind = "exclude the row"
	GiveOneColumn       Kind = "give one column of the table"
	ReadAsTable         Kind = "read it as a table"
	GiveSeparator       Kind = "give the separator"
	GiveDecimal         Kind = "give the decimal mark"
	TryDecimalComma     Kind = "try a decimal comma"
	RecheckDecimal      Kind = "check the decimal mark" // the mark that was given
	SkipNonFinite       Kind = "skip what is not finite"
	RaiseMemory         Kind = "raise the memory limit" // the limit, in bytes
	UseStreamingMethod  Kind = "use a method that streams"
	AskForPlainFit      Kind = "ask for a fit that streams"
	RaiseLevels         Kind = "allow more levels" // the greatest k
	ListTensors         Kind = "list the tensors"
	OmitScales          Kind = "pack without scales"
	PackFirst           Kind = "pack it first"
	UnpackFirst         Kind = "unpack it first"
	PackOriginal        Kind = "pack the original"
	UseAsModel          Kind = "use it as a model"
)

// Error is a fault and its remedy. Its message is that of the fault alone.
type Error struct {
	Kind   Kind
	Detail string
	Err    error
}

func (e *Error) Error() string { return e.Err.Error() }

func (e *Error) Unwrap() error { return e.Err }

// Mark gives err a remedy.
func (k Kind) Mark(err error) error { return k.With("", err) }

// With gives err a remedy that has a detail.
func (k Kind) With(detail string, err error) error { return &Error{k, detail, err} }

// Of returns the outermost remedy of err, or "".
func Of(err error) (kind Kind, detail string) {
	if marked, ok := errors.AsType[*Error](err); ok {
		return marked.Kind, marked.Detail
	}
	return "", ""
}

// Swap gives err another remedy if it has the first, for a caller who knows better what is meant.
func Swap(err error, from, to Kind) error {
	if kind, detail := Of(err); kind == from {
		return to.With(detail, err)
	}
	return err
}

// Spell returns the message of err with its remedy in plain words, as no front end in particular would.
func Spell(err error) string {
	kind, detail := Of(err)
	switch {
	case kind == "":
		return fmt.Sprint(err)
	case detail == "":
		return fmt.Sprintf("%v; %s", err, kind)
	}
	return fmt.Sprintf("%v; %s: %s", err, kind, detail)
}
