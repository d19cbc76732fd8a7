package textio

import (
	"bytes"
	"io"
)

const (
	// A cut is looked for in a window of so many bytes, among its first cutCandidates lines.
	cutWindow     = 256 << 10
	cutCandidates = 256
)

// Cuts returns where to cut a text into parts of about step bytes, each of whole lines. The first
// part has at least the given lines. Where it can, it cuts before text that suits, unless suits is
// nil. It reads only around the cuts. UTF-16, and lines that end in a lone CR, are not cut.
func Cuts(text *io.SectionReader, step int64, lines int, suits func(ahead []byte) bool) ([]int64, error) {
	head, err := windowAt(text, 0)
	if err != nil || bytes.HasPrefix(head, []byte("\xff\xfe")) || bytes.HasPrefix(head, []byte("\xfe\xff")) {
		return nil, err
	}
	first := 0 // the least offset of a cut
	for range lines {
		end := bytes.IndexByte(head[first:], '\n')
		if end < 0 {
			return nil, nil
		}
		first += end + 1
	}
	var cuts []int64
	for at := max(int64(first), step); at < text.Size()-step/2; at += step {
		window, err := windowAt(text, at)
		if err != nil {
			return nil, err
		}
		start := lineStart(window, suits)
		if start > 0 && at+int64(start) < text.Size() {
			at += int64(start)
			cuts = append(cuts, at)
		}
	}
	return cuts, nil
}

func windowAt(text *io.SectionReader, offset int64) ([]byte, error) {
	window := make([]byte, min(cutWindow, text.Size()-offset))
	_, err := io.ReadFull(io.NewSectionReader(text, offset, int64(len(window))), window)
	return window, err
}

// lineStart returns the first line after the window's start that suits, or else the first, or else 0.
func lineStart(window []byte, suits func(ahead []byte) bool) int {
	start := 0
	for range cutCandidates {
		end := bytes.IndexByte(window[start:], '\n')
		if end < 0 || start > len(window)/2 { // too little would follow to judge by
			break
		}
		start += end + 1
		if suits == nil || suits(window[start:]) {
			return start
		}
	}
	return bytes.IndexByte(window, '\n') + 1
}

// CountLines returns how many line feeds r has.
func CountLines(r io.Reader) (int64, error) {
	var lines lineCounter
	_, err := io.Copy(&lines, r)
	return int64(lines), err
}

type lineCounter int64

func (c *lineCounter) Write(text []byte) (int, error) {
	*c += lineCounter(bytes.Count(text, []byte("\n")))
	return len(text), nil
}
