package storage

import (
	"maps"
	"slices"
	"strings"
)

// Properties are Iceberg's storage settings, such as "s3.endpoint". What they
// leave out comes from each cloud's standard configuration.
type Properties map[string]string

// First returns the value of the first of keys that has one.
func (p Properties) First(keys ...string) string {
	for _, key := range keys {
		if p[key] != "" {
			return p[key]
		}
	}
	return ""
}

// Enabled reports whether a setting is true, in any spelling that PyIceberg takes.
func (p Properties) Enabled(key string) bool {
	return slices.Contains([]string{"true", "t", "yes", "y", "on", "1"}, strings.ToLower(p[key]))
}

// Merged returns p with over laid on top.
func (p Properties) Merged(over Properties) Properties {
	merged := Properties{}
	maps.Copy(merged, p)
	maps.Copy(merged, over)
	return merged
}

// vended is [Properties.Merged] for a catalog's settings. Its key replaces all
// of the user's AWS identity, whose token or role would not go with it.
func (p Properties) vended(over Properties) Properties {
	merged := p.Merged(nil)
	if over["s3.access-key-id"] != "" {
		for _, name := range []string{"session-token", "session-token-expires-at-ms", "role-arn"} {
			delete(merged, "s3."+name)
			delete(merged, "client."+name)
		}
	}
	return merged.Merged(over)
}

// Credential is settings for the locations that start with Prefix, as a REST
// catalog vends them.
type Credential struct {
	Prefix string     `json:"prefix"`
	Config Properties `json:"config"`
}
