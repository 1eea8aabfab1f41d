// Package progress carries a caller's interest in long work through a context,
// so that no function between the two needs to know of it.
package progress

import (
	"context"
	"fmt"

	"github.com/bergscope/bergscope/inspectcore/api"
)

// Observer hears of the work done under a context. Any field may be nil, and
// each may be called from several goroutines.
type Observer struct {
	// Step reports how far a stage has come.
	Step func(api.Progress)
	// Note reports something the user must know to read the answer rightly.
	Note func(text string)
	// Yield is called between small pieces of computing. A browser worker
	// uses it to let messages, such as a cancel, arrive.
	Yield func()
}

type observerKey struct{}

// Observe returns a context whose work is reported to o.
func Observe(ctx context.Context, o Observer) context.Context {
	return context.WithValue(ctx, observerKey{}, o)
}

// From returns the context's observer, which may be empty.
func From(ctx context.Context) Observer {
	o, _ := ctx.Value(observerKey{}).(Observer)
	return o
}

// Step reports that done of total pieces of a stage are finished.
func Step(ctx context.Context, stage string, done, total int) {
	if step := From(ctx).Step; step != nil {
		step(api.Progress{Stage: stage, Done: int64(done), Total: int64(total)})
	}
}

// Note tells the user something about the answer, as a full sentence.
func Note(ctx context.Context, format string, args ...any) {
	if note := From(ctx).Note; note != nil {
		note(fmt.Sprintf(format, args...))
	}
}

// Check yields, then returns the context's error. Long loops call it about
// once per batch or block.
func Check(ctx context.Context) error {
	if yield := From(ctx).Yield; yield != nil {
		yield()
	}
	return ctx.Err()
}
