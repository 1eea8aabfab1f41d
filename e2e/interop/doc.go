// Package interop tests that tables which other engines write read as those
// engines read them. PyIceberg takes part in every run, and Trino under the
// build tag "trino".
package interop
