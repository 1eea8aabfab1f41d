package main

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// files holds contents by name.
type files map[string][]byte

// assetDir is web.AssetDir. Importing that package would embed the last site
// in this command, and so rebuild it on every run.
const assetDir = "assets"

// readSources returns the site's text and images by their bare names, with
// the style sheets joined as styles.css.
func readSources(ctx context.Context, dir string) (files, error) {
	goRoot, err := exec.CommandContext(ctx, "go", "env", "GOROOT").Output()
	if err != nil {
		return nil, fmt.Errorf("go env GOROOT: %w", err)
	}
	paths := []string{filepath.Join(strings.TrimSpace(string(goRoot)), "lib", "wasm", "wasm_exec.js")}
	for _, pattern := range []string{"*.html", "*.js", "*.d.ts", "*.svg", "js/*.js", "styles/*.css"} {
		matches, _ := filepath.Glob(filepath.Join(dir, pattern)) // the patterns are well formed
		paths = append(paths, matches...)
	}
	sources := files{}
	for _, source := range paths {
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
	return sources, nil
}

// linker copies what the entry files refer to into the assets folder, under
// names that hold the hash of the content, and rewrites the references.
type linker struct {
	sources, site files
	assets        map[string]string   // a source's name in the assets folder
	imports       map[string][]string // the modules that a source imports, at any depth
	reference     *regexp.Regexp
}

func link(sources files, entries []string) (files, error) {
	l := linker{
		sources: sources, assets: map[string]string{}, imports: map[string][]string{},
		site:      files{"site.json": []byte(`{"server":false,"tables":[]}` + "\n")},
		reference: regexp.MustCompile(`(?m)(^import .*|^export .* from |new URL\(|(?:src|href)=)"(?:\./)?(?:js/)?(\w[\w.-]*\.(?:js|css|svg|gz))"`),
	}
	for _, entry := range entries {
		content, err := l.rewrite(entry, "./"+assetDir+"/")
		if err != nil {
			return nil, err
		}
		l.site[entry] = content
	}
	if page, ok := l.site["index.html"]; ok {
		// Naming the modules at once saves a round trip for each level of imports.
		var preloads strings.Builder
		for _, name := range slices.Compact(slices.Sorted(slices.Values(l.imports["page.js"]))) {
			fmt.Fprintf(&preloads, "<link rel=\"modulepreload\" href=\"./%s/%s\">\n", assetDir, l.assets[name])
		}
		l.site["index.html"] = bytes.Replace(page, []byte("</head>"), []byte(preloads.String()+"</head>"), 1)
	}
	return l.site, nil
}

// rewrite returns a source whose references lead to assets, by way of prefix.
func (l linker) rewrite(name, prefix string) (content []byte, err error) {
	content, ok := l.sources[name]
	if !ok {
		return nil, fmt.Errorf("there is no %s under web", name)
	}
	if ext := path.Ext(name); ext != ".js" && ext != ".html" {
		return content, nil
	}
	content = l.reference.ReplaceAllFunc(content, func(match []byte) []byte {
		parts := l.reference.FindSubmatch(match)
		target := string(parts[2])
		if err == nil {
			err = l.addAsset(target)
		}
		if bytes.HasPrefix(match, []byte("import")) {
			l.imports[name] = append(append(l.imports[name], target), l.imports[target]...)
		}
		return fmt.Appendf(nil, "%s%q", parts[1], prefix+l.assets[target])
	})
	return content, err
}

func (l linker) addAsset(name string) error {
	if hashed, seen := l.assets[name]; seen {
		if hashed == "" {
			return fmt.Errorf("%s refers to itself, so no name can hold its hash", name)
		}
		return nil
	}
	l.assets[name] = ""
	content, err := l.rewrite(name, "./")
	stem, extension, _ := strings.Cut(name, ".")
	l.assets[name] = stem + "-" + contentHash(content) + "." + extension
	l.site[path.Join(assetDir, l.assets[name])] = content
	return err
}

func contentHash(content []byte) string {
	sum := sha256.Sum256(content)
	return hex.EncodeToString(sum[:6])
}

// write makes dir hold exactly these files, touching only those that differ.
func (site files) write(dir string) error {
	if err := os.MkdirAll(filepath.Join(dir, assetDir), 0o755); err != nil {
		return err
	}
	for name, content := range site {
		target := filepath.Join(dir, name)
		if old, err := os.ReadFile(target); err == nil && bytes.Equal(old, content) {
			continue
		}
		if err := os.WriteFile(target, content, 0o644); err != nil {
			return err
		}
	}
	return fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if _, wanted := site[name]; err != nil || wanted || entry.IsDir() {
			return err
		}
		return os.Remove(filepath.Join(dir, name))
	})
}
