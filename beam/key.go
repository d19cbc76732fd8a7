package condense

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"strings"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
)

// noKey is the key of a fit that has none. That of any other starts with keyPrefix.
const noKey, keyPrefix = "", "k"

// keyCoder turns a caller's keys into text, which a map and every runner can compare. Its zero
// value serves a fit without keys.
type keyCoder struct {
	Type *beam.EncodedType

	encoder beam.ElementEncoder
	decoder beam.ElementDecoder
	buffer  bytes.Buffer
}

func (c *keyCoder) encode(key any) (string, error) {
	if c.encoder == nil {
		c.encoder = beam.NewElementEncoder(c.Type.T)
	}
	c.buffer.Reset()
	err := c.encoder.Encode(key, &c.buffer)
	return keyPrefix + base64.RawURLEncoding.EncodeToString(c.buffer.Bytes()), err
}

func (c *keyCoder) decode(text string) (any, error) {
	if c.decoder == nil {
		c.decoder = beam.NewElementDecoder(c.Type.T)
	}
	data, err := base64.RawURLEncoding.DecodeString(strings.TrimPrefix(text, keyPrefix))
	if err != nil {
		return nil, err
	}
	return c.decoder.Decode(bytes.NewReader(data))
}

// explain names the key in an error, if there is one of each.
func (c *keyCoder) explain(text string, err error) error {
	if err == nil || text == noKey {
		return err
	}
	key, _ := c.decode(text) // it was encoded here, and err says more
	return fmt.Errorf("key %#v: %w", key, err)
}
