// Command build writes the static site into web/site/public, from where the
// program embeds it. Run it from the repository's root.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"
)

func main() {
	engineOnly := flag.Bool("engine-only", false, "leave the page out, and build only bergscope.js and its engines")
	flag.Parse()
	if err := build(context.Background(), *engineOnly); err != nil {
		fmt.Fprintln(os.Stderr, "building the site:", err)
		os.Exit(1)
	}
}

func build(ctx context.Context, engineOnly bool) error {
	modules := []module{
		{"engine.wasm.gz", "./wasm/engine", ""},
		{"engine-full.wasm.gz", "./wasm/engine", "allformats"},
	}
	entries := []string{"bergscope.js", "bergscope.d.ts"}
	if !engineOnly {
		modules = append(modules, module{"page.wasm.gz", "./wasm/page", ""})
		entries = append(entries, "index.html")
	}
	sources, err := readSources(ctx, "web")
	if err != nil {
		return err
	}
	if err := compileAll(ctx, modules, filepath.Join(".cache", "wasm"), sources); err != nil {
		return err
	}
	site, err := link(sources, entries)
	if err != nil {
		return err
	}
	return site.write(filepath.Join("web", "site", "public"))
}
