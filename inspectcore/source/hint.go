package source

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/parallel"
	"github.com/bergscope/bergscope/inspectcore/store"
)

const hintFile = "version-hint.text"

func hintText(content []byte) string {
	return strings.TrimSpace(strings.TrimPrefix(string(content), "\ufeff"))
}

type followedHint struct{ path, text string }

// loadHinted follows the version hint in dir, if there is a usable one.
func (t *Table) loadHinted(ctx context.Context, dir string) (found bool, err error) {
	var hint followedHint
	for _, name := range []string{hintFile, "version-hint.txt"} {
		var content []byte
		if content, found, err = t.peek(ctx, store.Join(dir, name)); found || err != nil {
			hint = followedHint{store.Join(dir, name), hintText(content)}
			break
		}
	}
	if !found {
		return false, err
	}
	if version, ok := hintedVersion(hint.text); ok {
		found, err = t.loadVersion(ctx, dir, version)
	} else {
		found, err = t.loadNamed(ctx, dir, hint.text)
	}
	if found {
		t.hint = hint
	} else if err == nil {
		t.note("The version hint says %q, which names no metadata file, so it was ignored.", api.ShortPath(hint.text, 60))
	}
	return found, err
}

func hintedVersion(hint string) (int64, bool) {
	version, err := strconv.ParseInt(strings.TrimPrefix(strings.TrimSuffix(hint, metadataSuffix), "v"), 10, 64)
	return version, err == nil && version >= 0
}

// loadNamed follows a hint that holds a file's name, or the stem of it.
func (t *Table) loadNamed(ctx context.Context, dir, name string) (bool, error) {
	if name == "" || strings.ContainsAny(name, `/\`) || api.Printable(name) != name {
		return false, nil
	}
	if !IsMetadataFile(name) {
		name += metadataSuffix
	}
	data, found, err := t.tryRead(ctx, store.Join(dir, name), -1)
	if !found {
		return false, err
	}
	t.noteCatalogStyle(name, "the version hint names")
	return true, t.use(store.Join(dir, name), data)
}

// loadVersion reads v<version>, or the last of the versions that follow it
// without a gap, since writers update the hint only after they commit.
func (t *Table) loadVersion(ctx context.Context, dir string, version int64) (bool, error) {
	// The hint is nearly always right, so its file is read while the next is looked for.
	both, err := parallel.Map(ctx, []int64{version, version + 1}, 2, func(ctx context.Context, v int64) (versionFile, error) {
		if v == version {
			return t.readVersion(ctx, dir, v)
		}
		return t.findVersion(ctx, dir, v)
	})
	if err != nil || both[0].path == "" {
		return false, err
	}
	current, next := both[0], both[1]
	if next.path == "" {
		if next.unsure {
			t.note("The browser could not tell whether a version after %d exists, so the hinted one was opened.", version)
		}
		return true, t.use(current.path, current.data)
	}
	for version++; next.path != ""; version++ {
		current = next
		if next, err = t.findVersion(ctx, dir, version+1); err != nil {
			return false, err
		}
	}
	return true, t.load(ctx, current.path)
}

type versionFile struct {
	path   string // "" if there is none
	data   []byte
	unsure bool // a host may leave its CORS headers off a 404
}

func versionPaths(dir string, version int64) []string {
	stem := store.Join(dir, fmt.Sprintf("v%d", version))
	return []string{stem + metadataSuffix, stem + ".gz" + metadataSuffix, stem + metadataSuffix + ".gz"}
}

func (t *Table) readVersion(ctx context.Context, dir string, version int64) (versionFile, error) {
	for _, path := range versionPaths(dir, version) {
		if data, found, err := t.tryRead(ctx, path, -1); found || err != nil {
			return versionFile{path: path, data: data}, err
		}
	}
	return versionFile{}, nil
}

func (t *Table) findVersion(ctx context.Context, dir string, version int64) (result versionFile, err error) {
	paths := versionPaths(dir, version)
	files, err := parallel.Map(ctx, paths, len(paths), func(ctx context.Context, path string) (versionFile, error) {
		_, found, err := t.peek(ctx, path)
		if found {
			return versionFile{path: path}, nil
		}
		if api.CodeOf(err) == api.Blocked {
			return versionFile{unsure: true}, nil
		}
		return versionFile{}, err
	})
	for _, file := range files {
		if file.path != "" && result.path != "" {
			return result, ambiguous(dir, result.path, file.path, "have the same version number")
		}
		if file.path != "" || file.unsure && result.path == "" {
			result = file
		}
	}
	return result, err
}
