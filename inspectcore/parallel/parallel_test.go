package parallel

import (
	"context"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/bergscope/bergscope/inspectcore/api"
)

func TestOrderedKeepsOrderAndBoundsWork(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var started atomic.Int32
		var got []int
		for n, err := range Ordered(t.Context(), []int{9, 3, 7, 1, 8, 2, 6, 4}, 3, func(_ context.Context, n int) (int, error) {
			started.Add(1)
			time.Sleep(time.Duration(n))
			return n, nil
		}) {
			if got = append(got, n); err != nil || len(got) == 4 {
				break
			}
		}
		if !slices.Equal(got, []int{9, 3, 7, 1}) || started.Load() > 6 {
			t.Errorf("got %v after starting %d", got, started.Load())
		}
	})
}

func TestAPanicBecomesAnError(t *testing.T) {
	_, err := Map(t.Context(), []int{1, 0}, 2, func(_ context.Context, n int) (int, error) { return 1 / n, nil })
	if api.CodeOf(err) != api.Internal {
		t.Errorf("got %v", err)
	}
}
