package main

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/bergscope/bergscope/internal/testenv"
)

// interrupter presses Ctrl-C at the first output.
type interrupter context.CancelFunc

func (cancel interrupter) Write(p []byte) (int, error) {
	cancel()
	return len(p), nil
}

func TestCtrlCOnceOutputHasBegun(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var stderr strings.Builder
	args := []string{"log", testenv.CorpusTable(t, flakyTable).Dir, "--rows"}
	if status := run(ctx, args, nil, interrupter(cancel), &stderr); status != exitInterrupted || strings.Contains(stderr.String(), "error") {
		t.Errorf("it ends with status %d: %s", status, &stderr)
	}
}

func TestCtrlCEndsAnUpsertThatWaitsForInput(t *testing.T) {
	l, _, before := newLiveTable(t)
	dir := strings.TrimPrefix(l.table.Location(), "file://")
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	stdin, typed := io.Pipe()
	defer typed.Close()
	var stderr strings.Builder
	ended := make(chan int, 1)
	go func() {
		ended <- run(ctx, []string{"upsert", dir, "-", "--key", "id", "--batch-rows", "2"}, stdin, io.Discard, &stderr)
	}()
	hint := func() string {
		version, _ := os.ReadFile(filepath.Join(dir, "metadata", "version-hint.text"))
		return string(version)
	}
	old := hint()
	go func() { _, _ = io.WriteString(typed, `{"id": 7}`+"\n"+`{"id": 8}`+"\n"+`{"id": 9}`+"\n"+`{"id"`) }()
	for deadline := time.Now().Add(20 * time.Second); hint() == old && len(ended) == 0 && time.Now().Before(deadline); {
		time.Sleep(5 * time.Millisecond)
	}
	cancel()
	select {
	case status := <-ended:
		outcome{status: status, stderr: stderr.String()}.expect(t, exitInterrupted, "2 rows were committed", "rollback", before)
	case <-time.After(20 * time.Second):
		t.Fatal("it still waits for input")
	}
	if got := succeed(t, "rows", dir, "--order-by", "id", "--format", "csv"); got != "id\n2\n7\n8\n" {
		t.Errorf("the rows are %q; want the whole batch, and none of the next", got)
	}
}
