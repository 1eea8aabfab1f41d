package main

import (
	"bytes"
	"encoding/json"
	"maps"
	"os"
	"regexp"
	"slices"
)

// npmPackage returns the embed as a package for bundlers.
func npmPackage(sources files, version string) (files, error) {
	sources = maps.Clone(sources)
	sources["bergscope.js"] = sources["package.js"]
	// The shell is the page without the files that it names, which package.js gives it.
	shell := regexp.MustCompile(`(?m)^.*<(script|link) .*\n`).ReplaceAll(sources["index.html"], nil)
	sources["shell.html"] = bytes.Replace(shell, []byte("<body>"), []byte("<body hidden>"), 1)
	contents, err := link(sources, "bergscope.js", "bergscope.d.ts")
	if err != nil {
		return nil, err
	}
	for name, source := range map[string]string{"LICENSE": "LICENSE", "README.md": "docs/embedding.md"} {
		if contents[name], err = os.ReadFile(source); err != nil {
			return nil, err
		}
	}
	contents["package.json"], err = json.MarshalIndent(map[string]any{
		"name":        "bergscope",
		"version":     npmVersion(version),
		"description": "Explore Apache Iceberg tables in the browser: the bergscope-table element and openTable",
		"license":     "Apache-2.0",
		"type":        "module",
		"types":       "./bergscope.d.ts",
		"exports":     "./bergscope.js",
		"files":       append(slices.Sorted(maps.Keys(contents)), "*NOTICE*"),
	}, "", "  ")
	return contents, err
}

// npmVersion turns what git describe prints into a semantic version.
func npmVersion(version string) string {
	if tagged := regexp.MustCompile(`^v?(\d+\.\d+\.\d+(-[\w.-]+)?)$`).FindStringSubmatch(version); tagged != nil {
		return tagged[1]
	}
	return "0.0.0-g" + regexp.MustCompile(`[^0-9A-Za-z-]`).ReplaceAllString(version, "-")
}
