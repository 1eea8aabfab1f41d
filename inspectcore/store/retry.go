package store

import (
	"context"
	"errors"
	"math/rand/v2"
	"strconv"
	"time"

	"github.com/bergscope/bergscope/inspectcore/api"
)

const (
	attempts     = 6
	firstBackoff = 100 * time.Millisecond
	// retryLimit keeps timeouts and a host's pauses from adding up to minutes.
	retryLimit = time.Minute
)

// Retry calls try until it succeeds or fails with another code than
// api.Unavailable. Its jittered backoff takes about three seconds in all,
// besides any pause that the host asks for.
func Retry[T any](ctx context.Context, try func() (T, error)) (T, error) {
	var firstFailed time.Time
	for attempt := 1; ctx.Err() == nil; attempt++ {
		result, err := try()
		if err == nil {
			return result, nil
		}
		if attempt == 1 {
			firstFailed = time.Now()
		}
		asked := Pause(err)
		if ctx.Err() == nil && (attempt == attempts || api.CodeOf(err) != api.Unavailable || time.Since(firstFailed)+asked > retryLimit) {
			return result, err
		}
		backoff := firstBackoff << (attempt - 1)
		select {
		case <-time.After(asked + backoff/2 + rand.N(backoff)):
		case <-ctx.Done():
		}
	}
	var none T
	return none, ctx.Err()
}

// Passing reports whether an HTTP status is worth another try.
func Passing(status int) bool {
	return status == 408 || status == 429 || status >= 500 && status != 501
}

// pause is how long a host asked to be left alone.
type pause time.Duration

func (p pause) Error() string { return "retry after " + time.Duration(p).String() }

// Busy returns the error of a [Passing] reply. retryAfter is its Retry-After
// header, if any: seconds or a date.
func Busy(cause, retryAfter string) *api.Error {
	var wait time.Duration
	if seconds, err := strconv.ParseInt(retryAfter, 10, 32); err == nil {
		wait = time.Duration(seconds) * time.Second
	} else if at, err := time.Parse(time.RFC1123, retryAfter); err == nil {
		wait = min(time.Until(at), 365*24*time.Hour)
	}
	busy := &api.Error{Code: api.Unavailable, Cause: cause}
	if wait <= 0 {
		return busy.Try("Try again in a moment.")
	}
	busy.Err = pause(wait)
	return busy.Try("Try again in %s, as it asks.", max(wait.Round(time.Second), time.Second))
}

// Pause returns how long the host behind a [Busy] error asked to be left alone.
func Pause(err error) time.Duration {
	wait, _ := errors.AsType[pause](err)
	return time.Duration(wait)
}
