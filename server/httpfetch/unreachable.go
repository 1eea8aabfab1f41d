package httpfetch

import (
	"crypto/tls"
	"errors"
	"io"
	"net/url"
	"regexp"
	"strings"

	"github.com/bergscope/bergscope/inspectcore/api"
)

// Unreachable explains a request to a service that got no usable answer. Its
// code never says that a file is absent or denied, since nobody was asked.
func Unreachable(service string, err error) *api.Error {
	if e, ok := errors.AsType[*url.Error](err); ok {
		if u, err := url.Parse(e.URL); err == nil && u.Host != "" {
			service += " at " + u.Host
		}
		err = e.Err
	}
	e := api.Errorf(api.Unavailable, "%s gave no usable answer: %s", service, Redacted(err)).
		Try("Check the address and the network, then try again.")
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		e.Code, e.Next = api.BadArgument, "Add its certificate authority to the system's, or name it in SSL_CERT_FILE."
	} else if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) {
		e.Cause = service + " closed the connection too early"
	} else if errors.Is(err, errSilent) {
		e.Cause = service + " " + errSilent.Error()
	}
	return e
}

var urlQuery = regexp.MustCompile(`\?[^\s"]+`)

// Redacted returns an error's text without the queries of its URLs, which hold
// signatures and SAS tokens.
func Redacted(err error) string {
	return strings.TrimSpace(urlQuery.ReplaceAllString(err.Error(), ""))
}
