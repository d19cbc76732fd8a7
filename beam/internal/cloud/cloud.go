// Package cloud registers Beam's file systems for gs:// and s3://, and reads ranges of their
// files. Without ranges, each part of a file would download all that lies before it.
package cloud

import (
	"context"
	"fmt"
	"io"
	"net/url"
	"strings"
	"sync"

	"cloud.google.com/go/storage"
	_ "github.com/apache/beam/sdks/v2/go/pkg/beam/io/filesystem/gcs" // gs://
	_ "github.com/apache/beam/sdks/v2/go/pkg/beam/io/filesystem/s3"  // s3://
	"github.com/apache/beam/sdks/v2/go/pkg/beam/util/gcsx"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/condense-go/condense/beam/internal/store"
)

func init() {
	store.RegisterRanges("gs", openGCS)
	store.RegisterRanges("s3", openS3)
}

// The clients find their credentials as those of Beam's file systems do, and last as long as the process.
var (
	gcsClient = sync.OnceValues(func() (*storage.Client, error) {
		client, err := gcsx.NewClient(context.Background(), storage.ScopeReadOnly)
		if err != nil {
			return gcsx.NewUnauthenticatedClient(context.Background())
		}
		return client, nil
	})
	s3Client = sync.OnceValues(func() (*s3.Client, error) {
		settings, err := config.LoadDefaultConfig(context.Background())
		return s3.NewFromConfig(settings), err
	})
)

func openGCS(ctx context.Context, path string, offset int64) (io.ReadCloser, error) {
	bucket, object, err := gcsx.ParseObject(path)
	if err != nil {
		return nil, err
	}
	client, err := gcsClient()
	if err != nil {
		return nil, err
	}
	return client.Bucket(bucket).Object(object).NewRangeReader(ctx, offset, -1)
}

func openS3(ctx context.Context, path string, offset int64) (io.ReadCloser, error) {
	address, err := url.Parse(path)
	if err != nil {
		return nil, err
	}
	client, err := s3Client()
	if err != nil {
		return nil, err
	}
	object, err := client.GetObject(ctx, &s3.GetObjectInput{
		Bucket: &address.Host,
		Key:    new(strings.TrimPrefix(address.Path, "/")),
		Range:  new(fmt.Sprintf("bytes=%d-", offset)),
	})
	if err != nil {
		return nil, err
	}
	return object.Body, nil
}
