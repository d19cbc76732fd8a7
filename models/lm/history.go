package lm

import (
	"encoding/binary"
	"iter"
)

// history holds the training text as the varints of its words' numbers. The common words come early and so have
// small numbers, which makes that under two bytes a word.
type history struct{ pages [][]byte }

const historyPage = 1 << 20

func (h *history) add(words []uint32) {
	if len(h.pages) == 0 || len(h.pages[len(h.pages)-1]) >= historyPage {
		h.pages = append(h.pages, make([]byte, 0, historyPage+batchSize*binary.MaxVarintLen32))
	}
	page := &h.pages[len(h.pages)-1]
	for _, word := range words {
		*page = binary.AppendUvarint(*page, uint64(word))
	}
}

// bytes takes a nil history too.
func (h *history) bytes() int64 {
	if h == nil {
		return 0
	}
	return int64(len(h.pages)) * historyPage
}

// words yields the text, with the <s> and </s> of each sentence.
func (h *history) words() iter.Seq[uint32] {
	return func(yield func(uint32) bool) {
		for _, page := range h.pages {
			for len(page) > 0 {
				word, size := binary.Uvarint(page)
				page = page[size:]
				if !yield(uint32(word)) {
					return
				}
			}
		}
	}
}
