package main

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
)

// files holds contents by name.
type files map[string][]byte

// assetDir is web.AssetDir. Importing that package would embed the last site
// in this command, and so rebuild it on every run.
const assetDir = "assets"

// linker copies what the entry files refer to into the assets folder, under
// names that hold the hash of the content, and rewrites the references.
type linker struct {
	sources, site files
	assets        map[string]string // a source's name in the assets folder
	reference     *regexp.Regexp
}

func link(sources files, entries ...string) (files, error) {
	l := linker{
		sources: sources, site: files{}, assets: map[string]string{},
		reference: regexp.MustCompile(`(new URL\(|src=|href=)"(?:\./)?(\w[\w.-]*\.(?:js|css|svg|gz)|shell\.html)"`),
	}
	for _, entry := range entries {
		content, err := l.rewrite(entry, "./"+assetDir+"/")
		if err != nil {
			return nil, err
		}
		l.site[entry] = content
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

// write puts the files in dir, touching only those that differ.
func (site files) write(dir string) error {
	for name, content := range site {
		target := filepath.Join(dir, name)
		if old, err := os.ReadFile(target); err == nil && bytes.Equal(old, content) {
			continue
		}
		if err := os.MkdirAll(filepath.Dir(target), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(target, content, 0o644); err != nil {
			return err
		}
	}
	return nil
}

// prune removes from dir whatever is not one of the files.
func (site files) prune(dir string) error {
	return fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if _, wanted := site[name]; err != nil || wanted || entry.IsDir() {
			return err
		}
		return os.Remove(filepath.Join(dir, name))
	})
}
