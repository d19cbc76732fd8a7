package cloud

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/condense-go/condense/beam/internal/nettest"
	"github.com/condense-go/condense/beam/internal/store"
)

func TestMain(m *testing.M) { os.Exit(nettest.Run(m)) }

func TestRangesAreAskedFor(t *testing.T) {
	nettest.Require(t)
	ranges := make(chan string, 10)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/storage/v1/b/bucket/o/dir/file":
			_, _ = io.WriteString(w, `{"size": "10"}`)
		case "/bucket/dir/file":
			if r.Method == http.MethodGet {
				ranges <- r.Header.Get("Range")
			}
			http.ServeContent(w, r, "file", time.Time{}, strings.NewReader("0123456789"))
		default:
			http.NotFound(w, r)
		}
	}))
	defer server.Close()
	absent := filepath.Join(t.TempDir(), "absent")
	for name, value := range map[string]string{
		"STORAGE_EMULATOR_HOST": server.URL, "AWS_ENDPOINT_URL": server.URL, "AWS_REGION": "test",
		"AWS_ACCESS_KEY_ID": "test", "AWS_SECRET_ACCESS_KEY": "test", "AWS_EC2_METADATA_DISABLED": "true",
		"AWS_CONFIG_FILE": absent, "AWS_SHARED_CREDENTIALS_FILE": absent, "GOOGLE_APPLICATION_CREDENTIALS": absent,
		"GCE_METADATA_HOST": server.Listener.Addr().String(),
	} {
		t.Setenv(name, value)
	}
	for _, path := range []string{"gs://bucket/dir/file", "s3://bucket/dir/file"} {
		file, err := store.Open(t.Context(), path)
		require.NoError(t, err, path)
		text, err := io.ReadAll(io.NewSectionReader(file, 6, 99))
		file.Close()
		require.NoError(t, err, path)
		require.Equal(t, "6789", string(text), path)
		require.Equal(t, "bytes=6-", <-ranges, path)
	}
}
