// Package api defines the requests, replies, errors and display formats that
// the engine, the page, the server and the command line share.
//
// It imports only the standard library, so the page stays free of the engine.
// 64-bit ids are strings wherever they cross into JSON.
package api
