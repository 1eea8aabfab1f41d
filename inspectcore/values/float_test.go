package values_test

import (
	"math"
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/bergscope/bergscope/inspectcore/values"
)

func TestFloatsHaveTheShortestDigits(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 50_000 {
		short := float64(random.Int64N(1<<random.IntN(54))) / math.Pow10(random.IntN(7))
		for _, f := range []float64{short, -short, math.Nextafter(short+1, 0)} {
			if got, want := string(values.AppendFloat(nil, f)), strconv.FormatFloat(f, 'f', -1, 64); got != want {
				t.Fatalf("got %s; want %s", got, want)
			}
		}
	}
}
