package npy

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// maxNesting bounds recursion; only nested record types go deeper than 2.
const maxNesting = 32

// literalParser reads the Python literals that occur in headers. It gives a
// dict as map[string]any, a tuple or list as []any, and string, int64 or bool.
type literalParser struct {
	rest string
}

func parseLiteral(text string) (any, error) {
	p := literalParser{rest: text}
	value, err := p.value(0)
	if err != nil {
		return nil, err
	}
	p.skipSpace()
	if p.rest != "" {
		return nil, p.unexpected()
	}
	return value, nil
}

func (p *literalParser) value(depth int) (any, error) {
	switch {
	case depth > maxNesting:
		return nil, errors.New("it is nested too deeply")
	case p.accept("{"):
		return p.dict(depth + 1)
	case p.accept("("):
		return p.sequence(")", depth+1)
	case p.accept("["):
		return p.sequence("]", depth+1)
	case p.accept("True"):
		return true, nil
	case p.accept("False"):
		return false, nil
	case p.accept("'"), p.accept("u'"):
		return p.quoted('\'')
	case p.accept(`"`), p.accept(`u"`):
		return p.quoted('"')
	}
	return p.integer()
}

func (p *literalParser) dict(depth int) (map[string]any, error) {
	entries := map[string]any{}
	return entries, p.items("}", func() error {
		key, err := p.value(depth)
		if err != nil {
			return err
		}
		name, ok := key.(string)
		if !ok || !p.accept(":") {
			return p.unexpected()
		}
		if _, seen := entries[name]; seen {
			return fmt.Errorf("the key %.40q occurs twice", name)
		}
		entries[name], err = p.value(depth)
		return err
	})
}

func (p *literalParser) sequence(closer string, depth int) (values []any, err error) {
	err = p.items(closer, func() error {
		value, err := p.value(depth)
		values = append(values, value)
		return err
	})
	return values, err
}

// items calls item for each entry of a comma-separated list, up to closer.
func (p *literalParser) items(closer string, item func() error) error {
	for !p.accept(closer) {
		if err := item(); err != nil {
			return err
		}
		if !p.accept(",") && !strings.HasPrefix(p.rest, closer) {
			return p.unexpected()
		}
	}
	return nil
}

// quoted leaves escapes as they are: only field names have them.
func (p *literalParser) quoted(quote byte) (string, error) {
	for i := 0; i < len(p.rest); i++ {
		switch p.rest[i] {
		case '\\':
			i++
		case quote:
			text := p.rest[:i]
			p.rest = p.rest[i+1:]
			return text, nil
		}
	}
	return "", errors.New("a string is not closed")
}

func (p *literalParser) integer() (int64, error) {
	after := strings.TrimLeft(p.rest, "-0123456789")
	digits := p.rest[:len(p.rest)-len(after)]
	value, err := strconv.ParseInt(digits, 10, 64)
	if errors.Is(err, strconv.ErrRange) {
		return 0, fmt.Errorf("the number %.40s overflows 64 bits", digits)
	}
	if err != nil {
		return 0, p.unexpected()
	}
	p.rest = strings.TrimPrefix(after, "L") // Python 2's long integers
	return value, nil
}

func (p *literalParser) accept(token string) (found bool) {
	p.skipSpace()
	p.rest, found = strings.CutPrefix(p.rest, token)
	return found
}

func (p *literalParser) skipSpace() { p.rest = strings.TrimLeft(p.rest, " \t\r\n") }

func (p *literalParser) unexpected() error {
	if p.rest == "" {
		return errors.New("it ends too soon")
	}
	return fmt.Errorf("unexpected %.20q", p.rest)
}
