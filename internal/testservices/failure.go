package testservices

import (
	"strings"
	"testing"

	"github.com/bergscope/bergscope/inspectcore/api"
)

// WantError fails the test unless err has the code and holds each of the
// texts. No error may hold the stores' secret keys.
func WantError(t testing.TB, err error, code api.Code, texts ...string) {
	t.Helper()
	if api.CodeOf(err) != code {
		t.Errorf("got %v (%s), want %s", err, api.CodeOf(err), code)
		return
	}
	for _, text := range texts {
		if !strings.Contains(err.Error(), text) {
			t.Errorf("%q does not say %q", err, text)
		}
	}
	for _, secret := range []string{SecretKey, AzureKey, Secret} {
		if strings.Contains(err.Error(), secret) {
			t.Errorf("%q gives away %q", err, secret)
		}
	}
}

// Secret is part of every made-up token and password, so that a leak can be seen.
const Secret = "s3cr3t"
