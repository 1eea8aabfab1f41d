package main

import (
	"bytes"
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"golang.org/x/sync/errgroup"
)

// compileAll adds each program under wasm to sources, as NAME.wasm.gz. The builds
// take turns, since they share most packages, and each is compressed during the next.
func compileAll(ctx context.Context, modules []string, cacheDir string, sources files) error {
	modFile, err := trimmedModFile(ctx, filepath.Join(cacheDir, "trimmed"), browserTrims())
	if err != nil {
		return err
	}
	packed := make([][]byte, len(modules))
	var compressing errgroup.Group
	for i, name := range modules {
		binary := filepath.Join(cacheDir, name+".wasm")
		if _, err := goCommand(ctx, "build", "-modfile="+modFile, "-trimpath", "-buildvcs=false", "-ldflags=-s -w", "-o", binary, "./wasm/"+name); err != nil {
			return err
		}
		compressing.Go(func() (err error) {
			packed[i], err = compress(binary)
			return err
		})
	}
	err = compressing.Wait()
	for i, name := range modules {
		sources[name+".wasm.gz"] = packed[i]
	}
	return err
}

// goCommand runs the go command for js/wasm, and returns what it prints.
func goCommand(ctx context.Context, args ...string) (string, error) {
	var stderr bytes.Buffer
	command := exec.CommandContext(ctx, "go", args...)
	command.Env, command.Stderr = append(os.Environ(), "GOOS=js", "GOARCH=wasm", "GOWORK=off"), &stderr
	output, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("go %s: %w\n%s", strings.Join(args, " "), err, &stderr)
	}
	return strings.TrimSpace(string(output)), nil
}

// compress gzips a file. It keeps the result beside it, marked with the hash
// of the content, so that an unchanged module costs nothing.
func compress(path string) ([]byte, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	mark := contentHash(content)
	if kept, err := os.ReadFile(path + ".gz"); err == nil {
		if reader, err := gzip.NewReader(bytes.NewReader(kept)); err == nil && reader.Comment == mark {
			if _, err := io.Copy(io.Discard, reader); err == nil {
				return kept, nil
			}
		}
	}
	var packed bytes.Buffer
	writer, _ := gzip.NewWriterLevel(&packed, 8) // the next level takes four times as long, for 1%
	writer.Comment = mark
	if _, err := writer.Write(content); err != nil {
		return nil, err
	}
	if err := writer.Close(); err != nil {
		return nil, err
	}
	return packed.Bytes(), os.WriteFile(path+".gz", packed.Bytes(), 0o644)
}
