package npy

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"strings"
)

const (
	// maxDeflateRatio is the most that deflate can expand: 258 bytes from 2 bits.
	maxDeflateRatio = 1032
	// trustedRatio is the expansion up to which a member's stated size is
	// believed until it is read. Dense floats expand about 1.1 times.
	trustedRatio = 4
)

// OpenArchive reads the headers of the arrays in the .npz file in r. Members
// that are not .npy files are left out. No array is returned that claims more
// than trustedRatio times the bytes that back it, unless it really has them.
func OpenArchive(r io.ReaderAt, size int64) ([]Array, error) {
	archive, err := zip.NewReader(r, size)
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // names never become paths
		return nil, fmt.Errorf("truncated or damaged .npz archive: %w", err)
	}

	var arrays []Array
	seen := map[string]bool{}
	unclaimed := uint64(size)
	for _, member := range archive.File {
		name, isArray := strings.CutSuffix(member.Name, ".npy")
		if !isArray || strings.HasPrefix(name, "__MACOSX/") {
			continue
		}
		if seen[name] {
			return nil, fmt.Errorf("tensor %.200q occurs twice", name)
		}
		seen[name] = true
		if member.CompressedSize64 > unclaimed {
			return nil, fmt.Errorf("tensor %.200q claims more bytes than the archive holds", name)
		}
		unclaimed -= member.CompressedSize64

		array, err := openMember(r, member)
		if err != nil {
			return nil, fmt.Errorf("tensor %.200q: %w", name, err)
		}
		array.Name = name
		arrays = append(arrays, array)
	}
	if len(arrays) == 0 && len(archive.File) > 0 {
		return nil, errors.New(
			"a zip archive without .npy arrays; save a PyTorch checkpoint as .safetensors, and a spreadsheet as text")
	}
	return arrays, nil
}

// openMember closes no reader: those of package zip hold nothing but memory.
func openMember(archive io.ReaderAt, member *zip.File) (Array, error) {
	if err := checkMemberSize(member); err != nil {
		return Array{}, err
	}
	content, err := member.Open()
	if err != nil {
		return Array{}, err
	}
	header, err := readHeader(content, int64(member.UncompressedSize64))
	if err != nil {
		return Array{}, err
	}
	if member.UncompressedSize64/trustedRatio > member.CompressedSize64 {
		if _, err := io.Copy(io.Discard, content); err != nil {
			return Array{}, fmt.Errorf("does not inflate to the %d bytes that it claims: %w",
				member.UncompressedSize64, err)
		}
	}
	whole := func() (io.Reader, error) { return member.Open() }
	var data *io.SectionReader
	start, err := member.DataOffset()
	if err == nil && member.Method == zip.Store {
		data = io.NewSectionReader(archive, start+header.dataOffset, int64(member.UncompressedSize64)-header.dataOffset)
	}
	return Array{Header: header, OpenFile: whole, Data: data, OpenData: func() (io.Reader, error) {
		content, err := member.Open()
		if err != nil {
			return nil, err
		}
		_, err = io.CopyN(io.Discard, content, header.dataOffset)
		return content, err
	}}, nil
}

func checkMemberSize(member *zip.File) error {
	const encryptedFlag = 1
	stored, claimed := member.CompressedSize64, member.UncompressedSize64
	switch {
	case member.Flags&encryptedFlag != 0:
		return errors.New("encrypted archives are not supported")
	case member.Method != zip.Store && member.Method != zip.Deflate:
		return fmt.Errorf("zip compression method %d is not supported; only stored and deflated members are",
			member.Method)
	case member.Method == zip.Store && claimed != stored, claimed/maxDeflateRatio > stored:
		return fmt.Errorf("claims %d bytes, which its %d bytes in the archive cannot hold", claimed, stored)
	}
	return nil
}
