package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/bergscope/bergscope/e2e/harness"
	"github.com/bergscope/bergscope/internal/testenv"
)

// script is a Python script of this folder.
func (r *run) script(name string, args ...string) *exec.Cmd {
	path := filepath.Join(testenv.Root(r), "e2e", "bench", name)
	return exec.CommandContext(r.ctx, testenv.Python(r), append([]string{path}, args...)...)
}

// python runs a script that times itself, and prints its answer, seconds and mb as JSON.
func (r *run) python(name string, args ...string) (s sample) {
	forgetPeak()
	r.must(json.Unmarshal(r.output(r.script(name, args...)), &s))
	return s
}

// pyiceberg times a job of time_pyiceberg.py, without Python's start and imports.
func pyiceberg(table, job string) func(*run) sample {
	return func(r *run) sample { return r.python("time_pyiceberg.py", r.tables(), table, job) }
}

// cli times bin/bergscope from start to exit. The answer is its output.
func (r *run) cli(args ...string) sample { return r.timed(harness.Command(r, nil, args...)) }

// timed runs a command. The answer is its output, unless Stdout is set.
func (r *run) timed(command *exec.Cmd) sample {
	forgetPeak()
	start := time.Now()
	output := r.output(command)
	seconds, state := time.Since(start).Seconds(), command.ProcessState
	return sample{
		Seconds: seconds, MB: peakMB(state), Answer: string(output),
		Note: fmt.Sprintf("%.2f s of CPU", (state.UserTime() + state.SystemTime()).Seconds()),
	}
}

func (r *run) output(command *exec.Cmd) []byte {
	var stdout, stderr bytes.Buffer
	if command.Stderr = &stderr; command.Stdout == nil {
		command.Stdout = &stdout
	}
	if err := command.Run(); err != nil {
		r.Fatalf("%s: %v\n%s", command, err, &stderr)
	}
	return stdout.Bytes()
}
