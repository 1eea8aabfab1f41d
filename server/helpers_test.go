package server_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/internal/testservices"
	"github.com/bergscope/bergscope/server"
	"github.com/bergscope/bergscope/server/sources"
)

const (
	token  = "token-" + testservices.Secret + "-0123456789"
	origin = "http://127.0.0.1:8080"
)

// visitor is a signed-in browser that calls a server with no network between.
type visitor struct {
	t *testing.T
	*server.Server
	base   string
	cookie *http.Cookie
}

func metadataFile(location string) []byte {
	return fmt.Appendf(nil, `{"format-version": 1, "location": %q, "schema": {"type": "struct", "fields": []}}`, location)
}

func serve(t *testing.T, options server.Options, flags sources.Options, args ...string) *visitor {
	t.Helper()
	var err error
	options.Token, options.Site = token, fstest.MapFS{"index.html": {Data: []byte("the page")}}
	options.Sources, err = sources.New(t.Context(), args, flags)
	check(t, err)
	s, err := server.New(&net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: 8080}, options)
	check(t, err)
	v := &visitor{t: t, Server: s}
	v.base, _, _ = strings.Cut(s.URL(), "?")
	v.cookie = v.do(http.MethodGet, s.URL(), nil).cookies[0]
	return v
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

type response struct {
	status  int
	header  http.Header
	cookies []*http.Cookie
	body    []byte
}

// do takes headers as names and values in turn. It fails the test if any reply
// holds a secret.
func (v *visitor) do(method, target string, body io.Reader, headers ...string) response {
	v.t.Helper()
	if !strings.HasPrefix(target, "http") {
		target = v.base + target
	}
	request := httptest.NewRequestWithContext(v.t.Context(), method, target, body)
	if v.cookie != nil {
		request.AddCookie(v.cookie)
	}
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	recorder := httptest.NewRecorder()
	v.ServeHTTP(recorder, request)
	for _, secret := range []string{testservices.Secret, testservices.SecretKey} {
		if whole := fmt.Sprint(recorder.Header(), recorder.Body); strings.Contains(whole, secret) {
			v.t.Errorf("the reply to %s gives away a secret: %s", target, whole)
		}
	}
	result := recorder.Result()
	defer result.Body.Close()
	return response{recorder.Code, recorder.Header(), result.Cookies(), recorder.Body.Bytes()}
}

func (v *visitor) get(target string, headers ...string) response {
	v.t.Helper()
	return v.do(http.MethodGet, target, nil, headers...)
}

func decoded[T any](r response) (document T, err error) {
	err = api.DecodeServerReply(r.status, r.body, &document)
	return document, err
}

func (r response) err() error {
	_, err := decoded[any](r)
	return err
}

func (v *visitor) resolve(table string) (api.Resolved, error) {
	return decoded[api.Resolved](v.get(api.ResolvePath + "?table=" + url.QueryEscape(table)))
}

func (v *visitor) sign(request api.SignRequest) (api.SignReply, error) {
	body, err := json.Marshal(request)
	check(v.t, err)
	return decoded[api.SignReply](v.do(http.MethodPost, api.SignPath, bytes.NewReader(body)))
}

// read has the server sign a path and carry its bytes.
func (v *visitor) read(table, path string) (string, error) {
	reply, err := v.sign(api.SignRequest{Table: table, Paths: []string{path}, Stream: true})
	if err != nil {
		return "", err
	}
	if reply.Files[0].Error != nil {
		return "", reply.Files[0].Error
	}
	file := v.get(reply.Files[0].URL)
	if file.status != http.StatusOK {
		return "", file.err()
	}
	return string(file.body), nil
}
