package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	esbuild "github.com/evanw/esbuild/pkg/api"
)

// readSources returns the site's text and images by their bare names, with
// each script bundled and the style sheets joined as styles.css.
func readSources(ctx context.Context, dir string) (files, error) {
	sources, err := bundle(ctx, dir, "bergscope.js", "theme.js", "js/page.js", "js/worker.js", "js/package.js")
	if err != nil {
		return nil, err
	}
	for _, pattern := range []string{"*.html", "*.d.ts", "*.svg", "styles/*.css"} {
		matches, _ := filepath.Glob(filepath.Join(dir, pattern)) // the patterns are well formed
		for _, source := range matches {
			content, err := os.ReadFile(source)
			if err != nil {
				return nil, err
			}
			name := filepath.Base(source)
			if filepath.Ext(name) == ".css" {
				name = "styles.css"
			}
			sources[name] = append(sources[name], content...)
		}
	}
	return sources, nil
}

// bundle joins each script with its imports. That saves a round trip for each
// level of them, and leaves files that still work when they are renamed.
func bundle(ctx context.Context, dir string, scripts ...string) (files, error) {
	goRoot, err := goCommand(ctx, "env", "GOROOT")
	if err != nil {
		return nil, err
	}
	glue, err := os.ReadFile(filepath.Join(goRoot, "lib", "wasm", "wasm_exec.js"))
	if err != nil {
		return nil, err
	}
	if dir, err = filepath.Abs(dir); err != nil {
		return nil, err
	}
	result := esbuild.Build(esbuild.BuildOptions{
		AbsWorkingDir: dir, EntryPoints: scripts, EntryNames: "[name]", Outdir: "out",
		Bundle: true, Format: esbuild.FormatESModule, Charset: esbuild.CharsetUTF8, LegalComments: esbuild.LegalCommentsInline,
		Plugins: []esbuild.Plugin{goGlue(string(glue))},
	})
	if len(result.Errors) > 0 {
		return nil, fmt.Errorf("bundling the scripts:\n%s", strings.Join(esbuild.FormatMessages(result.Errors, esbuild.FormatMessagesOptions{}), ""))
	}
	bundled := files{}
	for _, file := range result.OutputFiles {
		bundled[filepath.Base(file.Path)] = file.Contents
	}
	return bundled, nil
}

// goGlue answers an import of wasm_exec.js with the toolchain's own, and marks
// its copyright notice as one to keep.
func goGlue(source string) esbuild.Plugin {
	notice, code, _ := strings.Cut(source, "\n\n")
	source = strings.ReplaceAll(notice, "//", "//!") + "\n" + code
	return esbuild.Plugin{Name: "go", Setup: func(build esbuild.PluginBuild) {
		build.OnResolve(esbuild.OnResolveOptions{Filter: `/wasm_exec\.js$`}, func(esbuild.OnResolveArgs) (esbuild.OnResolveResult, error) {
			return esbuild.OnResolveResult{Namespace: "go", Path: "wasm_exec.js"}, nil
		})
		build.OnLoad(esbuild.OnLoadOptions{Namespace: "go", Filter: "."}, func(esbuild.OnLoadArgs) (esbuild.OnLoadResult, error) {
			return esbuild.OnLoadResult{Contents: &source}, nil
		})
	}}
}
