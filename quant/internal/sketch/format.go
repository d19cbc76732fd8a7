package sketch

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"

	"github.com/condense-go/condense/quant/internal/job"
)

// The format is specified in docs/sketches.md.
const (
	magic   = "CNDSKTCH"
	version = 2
	// The magic and the version take so many bytes.
	preambleSize = len(magic) + 4
)

func damaged(why string) error { return errors.New("sketch is damaged: " + why) }

var errLength = damaged("its length is not what its header says")

// Marshal returns the state as bytes, which depend on no order of its input
// unless that has weights.
func (s *State) Marshal() ([]byte, error) {
	// A lack of room is found again on reading, so it is the one failure that can be stored.
	if s.failed != nil && s.checkRoom() == nil {
		return nil, s.failed
	}
	data := binary.LittleEndian.AppendUint32([]byte(magic), version)
	data = append(data, make([]byte, lengthSize)...)
	if s.Job.K > 0 {
		data = s.appendBody(data)
	}
	binary.LittleEndian.PutUint64(data[preambleSize:], uint64(len(data)+crc32.Size))
	return binary.LittleEndian.AppendUint32(data, crc32.ChecksumIEEE(data)), nil
}

// Unmarshal reads a sketch of any version. Of j it keeps the context and the threads.
func Unmarshal(j job.Job, data []byte) (State, error) {
	switch {
	case !bytes.HasPrefix(data, []byte(magic)):
		return State{}, errors.New("not a sketch")
	case len(data) < preambleSize+crc32.Size:
		return State{}, damaged("it is truncated")
	}
	s := State{Job: job.Job{Ctx: j.Ctx, Threads: j.Threads}}
	var err error
	switch stored := binary.LittleEndian.Uint32(data[len(magic):]); stored {
	case 0:
		err = damaged("its header is impossible")
	case 1:
		err = s.readVersion1(data)
	case version:
		err = s.readVersion2(data)
	default:
		err = fmt.Errorf("sketch is of version %d, and this release reads up to %d", stored, version)
	}
	if err != nil {
		return State{}, err
	}
	s.open = newOpenSet(s.pieces, s.Job.Abs)
	s.failed = s.checkRoom()
	return s, nil
}

// checkSum returns an error unless data ends with the checksum of all before it.
func checkSum(data []byte) error {
	end := len(data) - crc32.Size
	if crc32.ChecksumIEEE(data[:end]) != binary.LittleEndian.Uint32(data[end:]) {
		return damaged("its checksum is wrong")
	}
	return nil
}
