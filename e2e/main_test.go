package e2e

import (
	"testing"

	"github.com/bergscope/bergscope/e2e/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }
