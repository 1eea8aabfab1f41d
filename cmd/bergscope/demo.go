package main

import (
	"context"
	"os"

	"github.com/bergscope/bergscope/tableops/demo"
)

// writeDemo writes the demo table to a temporary folder, which remove deletes.
func writeDemo(ctx context.Context) (location string, remove func(), err error) {
	dir, err := os.MkdirTemp("", "bergscope-demo-")
	if err != nil {
		return "", nil, err
	}
	remove = func() { _ = os.RemoveAll(dir) }
	if location, err = demo.Write(ctx, dir); err != nil {
		remove()
		return "", nil, err
	}
	return location, remove, nil
}
