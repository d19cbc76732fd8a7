package textio

import (
	"bufio"
	"bytes"
	"io"
	"strings"
)

// A CR that no LF follows is a line end in files from old Macs, and otherwise a stray inside a
// line. Each kind of reader tells the two apart by what it can see:
//
//   - a stream of lines, which is answered as it comes, by its first line: [NewScanner];
//   - a table, which can be sampled, by its commonest line end: [LineEnd];
//   - a list of numbers need not tell, since any white space parts them.

// NewScanner returns a scanner of the lines of decoded text, each of at most maxLine bytes.
// Lines end in LF or CRLF, and also in a CR alone if the first does.
func NewScanner(r io.Reader, maxLine int) *bufio.Scanner {
	scanner := bufio.NewScanner(Decode(r))
	scanner.Buffer(make([]byte, 64<<10), maxLine)
	scanner.Split(new(splitter).split)
	return scanner
}

type splitter struct {
	// decided is set once the first line has ended, and bareCR if in a CR alone.
	decided, bareCR bool
	// searched is how much of the unfinished line is known to hold no line end.
	searched int
}

func (s *splitter) split(data []byte, atEOF bool) (advance int, line []byte, err error) {
	var end int
	if s.decided && !s.bareCR {
		end = bytes.IndexByte(data[s.searched:], '\n')
	} else {
		end = bytes.IndexAny(data[s.searched:], "\r\n")
	}
	switch {
	case end < 0 && atEOF && len(data) > 0:
		s.searched = 0
		return len(data), data, nil
	case end < 0:
		s.searched = len(data)
		return 0, nil, nil
	}
	end += s.searched
	// CR CR LF, from converting line ends twice, is one line end too.
	next := data[end:min(end+3, len(data))]
	rest := bytes.TrimLeft(next, "\r")
	if len(rest) == 0 && len(next) < 3 && !atEOF {
		s.searched = end
		return 0, nil, nil
	}
	advance = end + 1
	if len(rest) > 0 && rest[0] == '\n' {
		advance += len(next) - len(rest)
	} else {
		s.bareCR = true
	}
	s.decided, s.searched = true, 0
	return advance, data[:end], nil
}

// LineEnd returns the commonest line end in a sample of a table: LF, CRLF or CR. Quoted cells
// may hold others, so they count only if a stray quote hides all the rest.
func LineEnd(sample string) string {
	var unquoted strings.Builder
	for i, part := range strings.Split(sample, `"`) {
		if i%2 == 0 {
			unquoted.WriteString(part + `"`)
		}
	}
	if strings.ContainsAny(unquoted.String(), "\r\n") {
		sample = unquoted.String()
	}
	lf, cr := strings.Count(sample, "\n"), strings.Count(sample, "\r")
	switch both := strings.Count(sample, "\r\n"); {
	case both == 0 && cr > lf:
		return "\r"
	case 2*both > lf:
		return "\r\n"
	}
	return "\n"
}
