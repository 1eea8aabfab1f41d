package testservices

import (
	"crypto"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/x509"
	"encoding/hex"
	"encoding/json"
	"encoding/pem"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/fsouza/fake-gcs-server/fakestorage"
)

// FakeGCS is a GCS store that allows any origin and checks no signature.
type FakeGCS struct {
	Store
	key *rsa.PrivateKey
}

// GCS starts fake-gcs-server in this process, with a made-up service account.
func GCS(t testing.TB) *FakeGCS {
	t.Helper()
	port := freePorts(t, 1)[0]
	number, err := strconv.ParseUint(port, 10, 16)
	check(t, err)
	host := "127.0.0.1:" + port
	server, err := fakestorage.NewServerWithOptions(fakestorage.Options{
		Scheme: "http", Host: "127.0.0.1", Port: uint16(number), PublicHost: host, ExternalURL: "http://" + host, Writer: io.Discard,
	})
	check(t, err)
	t.Cleanup(server.Stop)
	server.CreateBucketWithOpts(fakestorage.CreateBucketOpts{Name: Bucket})

	key, err := rsa.GenerateKey(rand.Reader, 2048)
	check(t, err)
	account, err := json.Marshal(map[string]string{
		"type": "service_account", "client_email": "test@example.invalid", "token_uri": "http://" + host + "/token",
		"private_key": string(pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)})),
	})
	check(t, err)
	keyFile := filepath.Join(t.TempDir(), "account.json")
	check(t, os.WriteFile(keyFile, account, 0o600))

	return &FakeGCS{key: key,
		Endpoint: "http://" + host, Root: "gs://" + Bucket,
		Env: []string{"STORAGE_EMULATOR_HOST=" + host, "GOOGLE_APPLICATION_CREDENTIALS=" + keyFile},
		put: func(key string, data []byte) error {
			server.CreateObject(fakestorage.Object{BucketName: Bucket, Name: key, Content: data})
			return nil
		}}
}

// Verify checks a V4 signed URL as GCS would, since the server does not.
func (g *FakeGCS) Verify(u *url.URL) error {
	query := u.Query()
	signature, err := hex.DecodeString(query.Get("X-Goog-Signature"))
	if err != nil {
		return err
	}
	query.Del("X-Goog-Signature")
	request := sha256.Sum256([]byte(strings.Join([]string{
		"GET", u.EscapedPath(), query.Encode(), "host:" + u.Hostname(), "", "host", "UNSIGNED-PAYLOAD",
	}, "\n")))
	_, scope, _ := strings.Cut(query.Get("X-Goog-Credential"), "/")
	signed := sha256.Sum256([]byte(strings.Join([]string{
		"GOOG4-RSA-SHA256", query.Get("X-Goog-Date"), scope, hex.EncodeToString(request[:]),
	}, "\n")))
	return rsa.VerifyPKCS1v15(&g.key.PublicKey, crypto.SHA256, signed[:], signature)
}
