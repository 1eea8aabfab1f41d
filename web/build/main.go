// Command build writes the static site into web/site/public, from where the
// program embeds it; .cache/program/go.mod, with which to compile the program;
// and on request the npm package. Run it from the repository's root.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"
)

func main() {
	packageDir := flag.String("npm", "", "also write the npm package into this `folder`")
	version := flag.String("version", "dev", "the npm package's version")
	flag.Parse()
	if err := build(context.Background(), *packageDir, *version); err != nil {
		fmt.Fprintln(os.Stderr, "building the site:", err)
		os.Exit(1)
	}
}

func build(ctx context.Context, packageDir, version string) error {
	if _, err := trimmedModFile(ctx, filepath.Join(".cache", "program"), programTrims()); err != nil {
		return err
	}
	sources, err := readSources(ctx, "web")
	if err != nil {
		return err
	}
	if err := compileAll(ctx, []string{"engine", "page"}, filepath.Join(".cache", "wasm"), sources); err != nil {
		return err
	}
	if err := writeSite(sources, filepath.Join("web", "site", "public")); err != nil || packageDir == "" {
		return err
	}
	contents, err := npmPackage(sources, version)
	if err != nil {
		return err
	}
	return contents.write(packageDir)
}

func writeSite(sources files, dir string) error {
	site, err := link(sources, "index.html", "bergscope.js", "bergscope.d.ts")
	if err != nil {
		return err
	}
	site["site.json"] = []byte(`{"server":false,"tables":[]}` + "\n")
	if err := site.write(dir); err != nil {
		return err
	}
	return site.prune(dir)
}
