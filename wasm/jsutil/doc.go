// Package jsutil holds the few conversions between Go and JavaScript that both
// the page and the engine need.
package jsutil
