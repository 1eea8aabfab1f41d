package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"strings"
	"time"

	"github.com/pkg/browser"
	"github.com/spf13/cobra"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/server"
	"github.com/bergscope/bergscope/server/repair"
	"github.com/bergscope/bergscope/server/sources"
	"github.com/bergscope/bergscope/server/storage"
	"github.com/bergscope/bergscope/web"
)

const tokenVariable = "BERGSCOPE_TOKEN"

type serveCommand struct {
	*env
	source              sources.Options
	options             server.Options
	addr                string
	noOpen, allowWrites bool
}

func newServeCommand(e *env) *cobra.Command {
	c := &serveCommand{env: e}
	cmd := &cobra.Command{
		Use:   "serve [SOURCE…]",
		Short: "Open tables in a browser; with none, a demo table",
		Long: `Serve the page for tables, warehouse folders, buckets or a catalog; with none, for a
demo table. The browser reads each file from its store, by a URL that this server signs.

The first line printed is the address to open. It holds a token, which is new each
time unless ` + tokenVariable + ` sets it.`,
		Example: `  bergscope serve
  bergscope serve s3://lake/warehouse ./orders
  bergscope serve --catalog prod --addr :8080 --public-url https://tools.example.com/bergscope`,
		RunE: func(cmd *cobra.Command, args []string) error { return c.run(cmd.Context(), args) },
	}
	addSourceFlags(cmd, &c.source)
	flags := cmd.Flags()
	flags.StringVar(&c.addr, "addr", "127.0.0.1:8080", "listen at this `host:port`; port 0 picks a free one")
	flags.BoolVar(&c.noOpen, "no-open", false, "do not start a browser")
	flags.StringVar(&c.options.PublicURL, "public-url", "", "the `URL` by which users reach the server through a proxy")
	flags.StringVar(&c.options.Page, "page", "", "the `URL` of the static site that share links open")
	flags.BoolVar(&c.allowWrites, "allow-writes", false, "let the page roll a table back")
	flags.DurationVar(&c.options.URLLife, "url-lifetime", server.DefaultURLLife, "how long the page's signed URLs last")
	return cmd
}

func (c *serveCommand) run(ctx context.Context, args []string) (err error) {
	if c.options.URLLife < 2*time.Second || c.options.URLLife > storage.LongestSignature {
		return api.Errorf(api.Invalid, "--url-lifetime must be from 2s to 168h").Try("Write it as 90s, 15m or 12h.")
	}
	if len(args) == 0 && c.source.Catalog == "" {
		table, remove, err := writeDemo(ctx)
		if err != nil {
			return err
		}
		defer remove()
		args = []string{table}
	}
	if c.options.Sources, err = sources.New(ctx, args, c.source); err != nil {
		return err
	}
	if c.options.Site, err = web.Site(); err != nil {
		return err
	}
	c.options.Token = strings.TrimSpace(os.Getenv(tokenVariable))
	if c.allowWrites {
		c.options.Rollback = repair.Rollback
	}
	listener, err := listen(c.addr)
	if err != nil {
		return err
	}
	defer listener.Close()
	addr := listener.Addr().(*net.TCPAddr)
	s, err := server.New(addr, c.options)
	if err != nil {
		return err
	}
	if _, err := fmt.Fprintln(c.stdout, s.URL()); err != nil {
		return err
	}
	if !addr.IP.IsLoopback() && !strings.HasPrefix(c.options.PublicURL, "https://") {
		c.status.Note("Other machines can reach this server over plain HTTP. Put it behind a TLS proxy, and name that with --public-url.")
	}
	if !c.noOpen && c.options.PublicURL == "" {
		go c.openBrowser(s.OneTimeURL())
	}
	return s.Serve(ctx, listener)
}

func listen(addr string) (net.Listener, error) {
	if _, _, err := net.SplitHostPort(addr); err != nil {
		return nil, api.Errorf(api.Invalid, "--addr %s is not a host and port", addr).Try("Write it as 127.0.0.1:8080.")
	}
	listener, err := net.Listen("tcp", addr)
	if e, ok := errors.AsType[*net.OpError](err); ok {
		return nil, api.Errorf(api.Unavailable, "cannot listen at %s: %w", addr, e.Err).Try("Choose another with --addr; 127.0.0.1:0 picks a free port.")
	}
	return listener, err
}

// openBrowser goes straight to an only table. It may last as long as the browser.
func (c *serveCommand) openBrowser(url string) {
	if tables := c.options.Sources.Tables(); len(tables) == 1 && !c.options.Sources.Browsable() {
		url += api.Link{Table: tables[0].Name}.Fragment()
	}
	browser.Stdout, browser.Stderr = io.Discard, io.Discard
	if browser.OpenURL(url) != nil {
		c.status.Note("No browser could be started. Open the address above in one.")
	}
}
