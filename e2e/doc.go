// Package e2e tests the built program and its page, in real browsers and
// against real services. Run "make build" first.
package e2e
