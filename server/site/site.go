// Package site writes the static site, with copies of tables: a record that
// works under any path of any file host, with no listing, compression or Range.
package site

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/server/sources"
	"github.com/bergscope/bergscope/web"
)

// Table is a table to copy, and how much of it.
type Table struct {
	*sources.Table
	// WithRows adds the data and delete files of the selected snapshot or, with
	// AllSnapshots, of every one.
	WithRows, AllSnapshots bool
	Selector               api.Selector
}

// Report says what a site holds.
type Report struct {
	// Links has a link to each table that was copied, relative to the site's folder.
	Links []string
	// Notes say what the site exposes.
	Notes []string
}

// Export writes the page's files and the tables into dir. It finds any file that
// is in its way before it writes one. What an earlier export copied stays.
func Export(ctx context.Context, dir string, page fs.FS, tables []Table) (report Report, err error) {
	files, err := readPage(page)
	if err != nil {
		return Report{}, err
	}
	out, err := openFolder(dir)
	if err != nil {
		return Report{}, err
	}
	defer func() { _ = out.root.Close() }()

	var copies []*tableCopy
	for _, table := range tables {
		c, err := planCopy(ctx, table, out)
		if err != nil {
			return Report{}, err
		}
		copies = append(copies, c)
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if _, err := out.claim(name); err != nil {
			return Report{}, err
		}
		out.ledger.Files[name] = ""
	}

	// The claims are saved first, so that an export that is cut short can be run again.
	if err := out.save(false); err != nil {
		return Report{}, err
	}
	defer func() { err = errors.Join(err, out.save(true)) }()
	for _, c := range copies {
		if err := c.run(ctx, out); err != nil {
			return Report{}, err
		}
		report.Links, report.Notes = append(report.Links, "index.html"+c.link.Fragment()), append(report.Notes, c.notes(out)...)
	}
	files[api.SitePath], report.Notes = listTables(out, copies, report.Notes)
	return report, writePage(out, files)
}

func readPage(page fs.FS) (map[string][]byte, error) {
	files := map[string][]byte{api.SitePath: nil}
	return files, fs.WalkDir(page, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[name], err = fs.ReadFile(page, name)
		}
		return err
	})
}

// listTables returns the site's document, with the tables of earlier exports that are still there.
func listTables(out *folder, copies []*tableCopy, notes []string) ([]byte, []string) {
	var earlier api.Site
	if content, err := out.root.ReadFile(api.SitePath); err == nil {
		_ = json.Unmarshal(content, &earlier) // export wrote it
	}
	listed := api.Site{Tables: []api.SiteTable{}}
	for _, table := range earlier.Tables {
		_, err := out.root.Stat(table.Location)
		if err == nil && !slices.ContainsFunc(copies, func(c *tableCopy) bool { return c.name == table.Name }) {
			listed.Tables = append(listed.Tables, table)
			notes = append(notes, table.Name+": an earlier export put it in the site, and it is still there.")
		}
	}
	for _, c := range copies {
		listed.Tables = append(listed.Tables, api.SiteTable{Name: c.name, Location: c.dir})
	}
	slices.SortFunc(listed.Tables, func(a, b api.SiteTable) int { return strings.Compare(a.Name, b.Name) })
	listed.Tables = slices.Compact(listed.Tables)
	return jsonOf(listed), notes
}

// writePage writes the assets before what names them, and then drops the last version's.
func writePage(out *folder, files map[string][]byte) error {
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if err := out.writeBytes(name, files[name]); err != nil {
			return err
		}
	}
	for name := range out.ledger.Files {
		if _, current := files[name]; !current && strings.HasPrefix(name, web.AssetDir+"/") {
			out.remove(name)
		}
	}
	return nil
}
