package storage_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/store"
	"github.com/bergscope/bergscope/internal/testservices"
	"github.com/bergscope/bergscope/server/storage"
)

// scripted points every cloud's client at one handler.
func scripted(t *testing.T, handler http.HandlerFunc) *storage.Scope {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	testservices.Setenv(t, append(testservices.AWSEnv(server.URL), "STORAGE_EMULATOR_HOST="+server.URL, "GOOGLE_APPLICATION_CREDENTIALS="))
	return storage.New(storage.Properties{
		"adls.connection-string": server.URL + "/account", "adls.sas-token": "sig=" + testservices.Secret,
	}).Within("s3://lake", "gs://lake", "azblob://lake")
}

func TestFailuresAreDiagnosed(t *testing.T) {
	for _, tc := range []struct {
		scheme string
		status int
		reply  string
		code   api.Code
		says   string
	}{
		{"s3", 403, "AccessDenied", api.AccessDenied, "s3:GetObject"},
		{"s3", 403, "InvalidAccessKeyId", api.AccessDenied, "does not accept the credentials"},
		{"s3", 400, "ExpiredToken", api.Expired, "Renew"},
		{"s3", 403, "RequestTimeTooSkewed", api.AccessDenied, "clock"},
		{"s3", 403, "InvalidObjectState", api.AccessDenied, "archive"},
		{"s3", 404, "NoSuchBucket", api.NotFound, "the bucket lake does not exist"},
		{"s3", 301, "PermanentRedirect", api.WrongRegion, "AWS_REGION"},
		{"s3", 400, "RequestTimeout", api.Unavailable, "408"},
		{"s3", 503, "SlowDown", api.Unavailable, "SlowDown"},
		{"s3", 0, "", api.Unavailable, "127.0.0.1"},
		{"gs", 403, "AccessDenied", api.AccessDenied, "Storage Object Viewer"},
		{"gs", 429, "SlowDown", api.Unavailable, "429"},
		{"gs", 0, "", api.Unavailable, "127.0.0.1"},
		{"azblob", 403, "AuthorizationPermissionMismatch", api.AccessDenied, "Storage Blob Data Reader"},
		{"azblob", 403, "AuthenticationFailed", api.AccessDenied, "does not accept the credentials"},
		{"azblob", 409, "BlobArchived", api.AccessDenied, "archive"},
		{"azblob", 409, "PublicAccessNotPermitted", api.AccessDenied, "PublicAccessNotPermitted"},
		{"azblob", 503, "ServerBusy", api.Unavailable, "ServerBusy"},
		{"azblob", 0, "", api.Unavailable, "127.0.0.1"},
	} {
		scope := scripted(t, func(w http.ResponseWriter, r *http.Request) {
			if tc.status == 0 {
				testservices.Drop(w, r, nil)
			}
			w.Header().Set("X-Ms-Error-Code", tc.reply)
			w.Header().Set("Retry-After", "9")
			w.WriteHeader(tc.status)
			_, _ = fmt.Fprintf(w, "<Error><Code>%s</Code><Message>%s</Message></Error>", tc.reply, testservices.Secret)
		})
		file := tc.scheme + "://lake/t/f"
		_, err := scope.Read(t.Context(), file, 0, 10)
		testservices.WantError(t, err, tc.code, file+": ", tc.says)
		if tc.code == api.Unavailable && tc.status != 0 && store.Pause(err) != 9*time.Second {
			t.Errorf("Retry-After is lost from %v", err)
		}
	}
}

func TestAStoreThatIgnoresRanges(t *testing.T) {
	scope := scripted(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("X-Goog-Stored-Content-Encoding", "gzip") // which is when GCS does
		_, _ = io.WriteString(w, "0123456789")
	})
	for _, file := range []string{"s3://lake/f", "gs://lake/f", "azblob://lake/f"} {
		if data, err := store.New(scope).File(file, 0).ReadRange(t.Context(), 3, 4); string(data) != "3456" {
			t.Errorf("%s: read %q, %v", file, data, err)
		}
		object, err := scope.Open(t.Context(), file, 3, 4)
		if err != nil {
			t.Fatal(err)
		}
		if data, err := io.ReadAll(object); string(data) != "3456" || object.Close() != nil {
			t.Errorf("%s: streamed %q, %v", file, data, err)
		}
	}
}

func TestAGivenGoogleIdentityIsTheOnlyOneSought(t *testing.T) {
	host := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/lake/f" {
			t.Errorf("%s was asked for", r.URL)
		}
		_, _ = io.WriteString(w, "by:"+r.Header.Get("Authorization"))
	}))
	defer host.Close()
	testservices.Setenv(t, []string{"STORAGE_EMULATOR_HOST=", "GOOGLE_APPLICATION_CREDENTIALS=", "HOME=" + t.TempDir(), "GCE_METADATA_HOST=" + host.Listener.Addr().String()})
	for key, want := range map[string]string{"gcs.oauth2.token": "by:Bearer true", "gcs.no-auth": "by:"} {
		scope := storage.New(storage.Properties{"gcs.service.host": host.URL, key: "true"}).Within("gs://lake")
		if chunk, err := scope.Read(t.Context(), "gs://lake/f", 0, -1); string(chunk.Data) != want {
			t.Errorf("with %s: %q, %v", key, chunk.Data, err)
		}
	}
}

func TestMissingCredentialsAreDiagnosed(t *testing.T) {
	testservices.Setenv(t, []string{"AZURE_STORAGE_ACCOUNT=", "AZURE_STORAGE_CONNECTION_STRING=", "AZURE_STORAGE_KEY=", "AZURE_STORAGE_SAS_TOKEN="})
	scope := storage.New(storage.Properties{"gcs.keypath": t.TempDir() + "/absent.json"}).Within("gs://lake", "azblob://lake")
	for file, says := range map[string]string{"gs://lake/f": "GOOGLE_APPLICATION_CREDENTIALS", "azblob://lake/f": "AZURE_STORAGE_ACCOUNT"} {
		_, err := scope.Read(t.Context(), file, 0, 1)
		testservices.WantError(t, err, api.NoCredentials, file, says)
	}
}

func TestABucketIsFollowedToItsRegion(t *testing.T) {
	scope := scripted(t, func(w http.ResponseWriter, r *http.Request) {
		if !strings.Contains(r.Header.Get("Authorization"), "/eu-west-1/s3/") {
			w.Header().Set("X-Amz-Bucket-Region", "eu-west-1")
			testservices.Answer(http.StatusMovedPermanently, "PermanentRedirect")(w, r, nil)
		}
	})
	signed, err := scope.Sign(t.Context(), []string{"s3://lake/f"}, 30*24*time.Hour)
	if err != nil {
		t.Fatal(err)
	}
	if u, _ := url.Parse(signed.URLs[0]); !strings.Contains(u.Query().Get("X-Amz-Credential"), "/eu-west-1/s3/") {
		t.Errorf("signed as %s", u)
	}
	lasts(t, signed, 7*24*time.Hour)
}

func TestAPublicBucketNeedsNoCredentials(t *testing.T) {
	scope := scripted(t, func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(w, "by:"+r.Header.Get("Authorization"))
	})
	t.Setenv("AWS_ACCESS_KEY_ID", "")
	if chunk, err := scope.Read(t.Context(), "s3://lake/f", 0, -1); string(chunk.Data) != "by:" {
		t.Errorf("Read = %q, %v", chunk.Data, err)
	}
	_, err := scope.Sign(t.Context(), []string{"s3://lake/f"}, time.Hour)
	testservices.WantError(t, err, api.Unsupported, "without AWS credentials")
}

func TestURLsEndWithTemporaryCredentials(t *testing.T) {
	for left, code := range map[time.Duration]api.Code{10 * time.Minute: "", -time.Minute: api.Expired} {
		scope := scripted(t, func(http.ResponseWriter, *http.Request) {})
		t.Setenv("AWS_SESSION_TOKEN", "session")
		t.Setenv("AWS_CREDENTIAL_EXPIRATION", time.Now().Add(left).Format(time.RFC3339))
		if signed, err := scope.Sign(t.Context(), []string{"s3://lake/f"}, time.Hour); api.CodeOf(err) != code {
			t.Errorf("with %s left: %v", left, err)
		} else if err == nil {
			lasts(t, signed, left)
		}
	}
}

func TestAHugeFileIsRefusedUnread(t *testing.T) {
	scope := scripted(t, func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Content-Length", "9000000000000") })
	for _, file := range []string{"s3://lake/f", "gs://lake/f", "azblob://lake/f"} {
		_, err := scope.Read(t.Context(), file, 0, -1)
		testservices.WantError(t, err, api.TooLarge, file, "1.0 GiB")
	}
}

func FuzzScope(f *testing.F) {
	for _, seed := range []string{"/f", "-private/f", "/../f", "/%2e%2e/f", `/a\..\..\f`, "//f", "/.", "/..;/f", "@other/f"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, rest string) {
		for _, prefix := range []string{"/srv/t", "s3://lake/t", "https://host/t"} {
			if storage.New(nil).Within(prefix).Check(prefix+rest) != nil {
				continue
			}
			canonical, err := storage.Canonical(prefix + rest)
			inner, beneath := strings.CutPrefix(canonical+"/", prefix+"/")
			if err != nil || !beneath || strings.Contains("/"+inner, "/../") {
				t.Errorf("%q is admitted beneath %s, as %q (%v)", rest, prefix, canonical, err)
			}
		}
	})
}
