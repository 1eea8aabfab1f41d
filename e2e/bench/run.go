package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"sync"
	"testing"

	"github.com/bergscope/bergscope/e2e/harness"
)

// session is what the measurements share.
type session struct {
	options
	browser *harness.Chromium // once it has been needed
}

func (s *session) close() {
	if s.browser != nil {
		s.browser.Stop()
	}
}

// run is one measurement. It is a testing.TB, so that it can use the browser
// tests' harness: Fatal ends the measurement, and cleanups follow it.
type run struct {
	testing.TB // nil: a benchmark needs no more than the methods below
	*session
	ctx   context.Context
	times int     // 1, or 10 in a tenfold measurement
	scale float64 // the session's, times that

	mu       sync.Mutex
	err      error
	cleanups []func()
	fetched  [][2]string // the URL and range of each request for a table's file
}

func (s *session) once(times int, measure func(*run) sample) (got sample, err error) {
	ctx, cancel := context.WithCancel(context.Background())
	r := &run{session: s, ctx: ctx, times: times, scale: s.scale * float64(times)}
	var running sync.WaitGroup
	running.Go(func() { got = measure(r) })
	running.Wait()
	cancel()
	for _, cleanup := range slices.Backward(r.cleanups) {
		running.Go(cleanup)
		running.Wait()
	}
	return got, r.err
}

func (r *run) Errorf(format string, args ...any) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.err = errors.Join(r.err, fmt.Errorf(format, args...))
}

func (r *run) Fatalf(format string, args ...any) {
	r.Errorf(format, args...)
	runtime.Goexit()
}

func (r *run) Error(args ...any)                { r.Errorf("%s", fmt.Sprint(args...)) }
func (r *run) Fatal(args ...any)                { r.Fatalf("%s", fmt.Sprint(args...)) }
func (r *run) Skip(args ...any)                 { r.Fatal(args...) }
func (r *run) Skipf(format string, args ...any) { r.Fatalf(format, args...) }
func (r *run) Log(args ...any)                  { fmt.Fprintln(os.Stderr, args...) }
func (r *run) Logf(format string, args ...any)  { r.Log(fmt.Sprintf(format, args...)) }
func (r *run) Fail()                            { r.Error("it failed") }
func (r *run) Failed() bool                     { return r.err != nil }
func (r *run) Helper()                          {}
func (r *run) Name() string                     { return "bench" }
func (r *run) Context() context.Context         { return r.ctx }
func (r *run) Cleanup(f func())                 { r.cleanups = append(r.cleanups, f) }

func (r *run) TempDir() string {
	dir, err := os.MkdirTemp("", "bergscope-bench")
	r.must(err)
	r.Cleanup(func() { r.must(os.RemoveAll(dir)) })
	return dir
}

func (r *run) must(err error) {
	if err != nil {
		r.Fatal(err)
	}
}
