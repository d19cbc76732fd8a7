package dp

import "unsafe"

// pageLength candidates are allocated at a time. A longer page wastes more in a short queue.
const pageLength = 128

type page [pageLength]candidate

// queue is a double-ended queue of the candidates numbered from head up to tail. It reuses its
// pages, so it takes the memory of its greatest length, and makes no garbage in growing.
type queue struct {
	head, tail int
	pages      []*page // by number; those before the head's are spare
	spare      []*page
	made       int // pages allocated
}

func (q *queue) reset() {
	q.spare = append(q.spare, q.pages[q.head/pageLength:]...)
	q.head = 0
	q.tail = 0
	q.pages = q.pages[:0]
}

func (q *queue) at(i int) *candidate { return &q.pages[uint(i)/pageLength][uint(i)%pageLength] }

func (q *queue) popFront() {
	q.head++
	if q.head%pageLength == 0 {
		q.spare = append(q.spare, q.pages[q.head/pageLength-1])
	}
}

// pushBack returns room for one more candidate.
func (q *queue) pushBack() *candidate {
	if q.tail == len(q.pages)*pageLength {
		q.pages = append(q.pages, q.takePage())
	}
	q.tail++
	return q.at(q.tail - 1)
}

func (q *queue) takePage() *page {
	if len(q.spare) == 0 {
		q.made++
		return new(page)
	}
	last := q.spare[len(q.spare)-1]
	q.spare = q.spare[:len(q.spare)-1]
	return last
}

// size is the memory taken, in bytes.
func (q *queue) size() int64 { return int64(q.made) * int64(unsafe.Sizeof(page{})) }
