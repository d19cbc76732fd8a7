package main

import (
	"path/filepath"
	"slices"
	"strings"
)

// writtenFormat names a format that commands write.
type writtenFormat string

const (
	asSafetensors writtenFormat = "a .safetensors file"
	asNPZ         writtenFormat = "a .npz file"
	asNPY         writtenFormat = "a .npy file"
	asShards      writtenFormat = "a folder of .safetensors shards"
	asCSV         writtenFormat = "CSV text"
	asTSV         writtenFormat = "tab-separated text"
	asModel       writtenFormat = "a condense model"
)

// ownExtensions lists the formats that each extension suits.
var ownExtensions = map[string][]writtenFormat{
	"safetensors": {asSafetensors},
	"npz":         {asNPZ},
	"npy":         {asNPY},
	"zip":         {asNPZ},
	"csv":         {asCSV},
	"tsv":         {asTSV},
	"tab":         {asTSV},
	"txt":         {asCSV, asTSV},
}

// foreignExtensions name formats that no output is in. Those that name none, such as .bin, are not here.
var foreignExtensions = strings.Fields(`
	gguf ggml pt pth ckpt onnx tflite pb h5 hdf5 keras mlmodel pkl pickle joblib msgpack ftz vec arpa crfsuite mat
	xlsx xlsm xls ods parquet feather arrow orc avro sqlite db rds rdata dta sav nc
	json jsonl ndjson geojson xml yaml yml toml html htm md conllu
	png jpg jpeg gif tif tiff webp svg pdf eps
	gz tgz bz2 xz zst lz4 7z tar`)

// noteExtension says so if an output's extension names another format than it gets.
func (c *console) noteExtension(path string, written writtenFormat) {
	extension := strings.ToLower(strings.TrimPrefix(filepath.Ext(path), "."))
	suited, isOwn := ownExtensions[extension]
	if isOwn && !slices.Contains(suited, written) || slices.Contains(foreignExtensions, extension) {
		c.notef("%s is written as %s, not as .%s", path, written, extension)
	}
}
