package httpfetch_test

import (
	"context"
	"crypto/tls"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/remote"
	"github.com/bergscope/bergscope/server/httpfetch"
)

func TestASlowHostIsAwaitedAndASilentOneIsNot(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		body, host := io.Pipe()
		go func() {
			for range 5 {
				time.Sleep(remote.Patience - time.Second)
				_, _ = io.WriteString(host, "x")
			}
		}()
		reply, _ := httpfetch.Watched(func(request *http.Request) (*http.Response, error) {
			context.AfterFunc(request.Context(), func() { _ = body.Close() })
			return &http.Response{Body: body}, nil
		})(&http.Request{})
		defer reply.Body.Close()
		got, err := io.ReadAll(reply.Body)
		if string(got) != "xxxxx" || err == nil || !strings.Contains(err.Error(), "sent nothing") {
			t.Errorf("got %q, %v", got, err)
		}
	})
}

func TestASignatureReachesNoOtherHostAndNoError(t *testing.T) {
	const query = "?X-Amz-Signature=s3cr3t"
	host := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if to := map[string]string{"/moved": "/other", "/broken": "http://a b/" + query, "/loop": "/loop" + query}[r.URL.Path]; to != "" {
			w.Header().Set("Location", to)
			w.WriteHeader(http.StatusFound)
		}
		_, _ = io.WriteString(w, "from:"+r.Referer())
	}))
	defer host.Close()
	fetch := httpfetch.New(httpfetch.NewTransport().RoundTrip)
	if chunk, err := fetch.Read(t.Context(), host.URL+"/moved"+query, "f", 0, -1); string(chunk.Data) != "from:" {
		t.Errorf("after a redirect: %q, %v", chunk.Data, err)
	}
	for _, path := range []string{"/broken", "/loop", "/%zz"} {
		if _, err := fetch.Read(t.Context(), host.URL+path+query, "f", 0, -1); err == nil || strings.Contains(err.Error(), "s3cr3t") {
			t.Errorf("%s gives %v", path, err)
		}
	}
}

func TestAHostThatWasNeverAskedLacksNoFile(t *testing.T) {
	for _, cause := range []error{&net.DNSError{IsNotFound: true}, &tls.CertificateVerificationError{Err: io.EOF}} {
		fetch := httpfetch.New(func(*http.Request) (*http.Response, error) { return nil, cause })
		_, err := fetch.Read(t.Context(), "https://127.0.0.1/f", "f", 0, -1)
		if code := api.CodeOf(err); code == "" || code == api.NotFound || code == api.AccessDenied {
			t.Errorf("%T gives %v (%s)", cause, err, code)
		}
	}
}
