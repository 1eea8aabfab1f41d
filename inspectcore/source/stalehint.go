package source

import (
	"context"

	"github.com/bergscope/bergscope/inspectcore/store"
)

// Hint is a version hint that disagrees with the metadata file that is open.
type Hint struct {
	Path, Text string
	// Names is the metadata file that the text stands for, or "" if it is no version.
	Names string
	// Behind tells that it names an earlier version. Otherwise it names no file.
	Behind bool
	// Want is what it should say.
	Want string
}

// StaleHint reads the version hint beside a metadata file named v<N>, and
// returns it if it would mislead a reader that trusts it.
func (t *Table) StaleHint(ctx context.Context) (*Hint, error) {
	dir, name := store.Split(t.MetadataFile)
	match := hadoopName.FindStringSubmatch(name)
	if match == nil {
		return nil, nil
	}
	hint := &Hint{Path: store.Join(dir, hintFile), Want: match[1]}
	text, found, err := t.peek(ctx, hint.Path)
	if !found {
		return nil, err
	}
	hint.Text = hintText(text)
	open, _ := hintedVersion(hint.Want)
	hinted, ok := hintedVersion(hint.Text)
	switch {
	case !ok:
		return hint, nil
	case hinted == open:
		return nil, nil
	}
	hint.Names, hint.Behind = versionPaths(dir, hinted)[0], hinted < open
	if !hint.Behind {
		if later, err := t.findVersion(ctx, dir, hinted); err != nil || later.path != "" || later.unsure {
			return nil, err // an earlier version was opened by name
		}
	}
	return hint, nil
}
