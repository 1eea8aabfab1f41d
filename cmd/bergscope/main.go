// Command bergscope explores Apache Iceberg tables, in a browser and on the
// command line. It turns flags into requests and answers into records; the
// work is done by inspectcore, server and tableops.
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/parallel"
	"github.com/bergscope/bergscope/inspectcore/progress"
	"github.com/bergscope/bergscope/internal/terminal"
)

// version is set by the linker in a release.
var version string

const (
	exitFailure     = 1
	exitUsage       = 2
	exitInterrupted = 130
)

// errReported ends a command with status 1 when it has already said why.
var errReported = errors.New("reported")

// env is what every command is given.
type env struct {
	stdin  io.Reader
	stdout *terminal.Screen
	// status is standard error: notes, progress and failures.
	status *terminal.Status
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second Ctrl-C ends the program at once
	os.Exit(run(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

func run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	status := terminal.NewStatus(stderr)
	e := &env{stdin: stdin, stdout: terminal.NewScreen(stdout, status), status: status}
	root := newRoot(e)
	root.SetArgs(args)
	root.SetOut(stdout)
	root.SetErr(stderr)
	addBuiltIns(root)

	// Whatever fails before a command starts is a fault in how it was called.
	started := false
	root.PersistentPreRun = func(*cobra.Command, []string) { started = true }
	cmd, err := execute(progress.Observe(ctx, progress.Observer{Step: status.Step, Note: status.Note}), root)
	status.Clear()
	switch {
	case err == nil:
		return 0
	case ctx.Err() != nil && api.CodeOf(err) == api.Canceled:
		return exitInterrupted
	case errors.Is(err, errReported) || errors.Is(err, syscall.EPIPE):
		return exitFailure
	case !started && cmd != nil:
		err = api.Errorf(api.Invalid, "%s", unfold(err.Error())).Try("See %s --help.", cmd.CommandPath())
	}
	if status.Fail(err); api.CodeOf(err) == api.Invalid {
		return exitUsage
	}
	return exitFailure
}

func execute(ctx context.Context, root *cobra.Command) (cmd *cobra.Command, err error) {
	defer parallel.Recover(&err)
	return root.ExecuteContextC(ctx)
}

const tableHelp = `TABLE is a table's folder or metadata file, on disk or at an s3://, gs://, azblob://
or https:// URL; namespace.table with --catalog; or a share link.`

func newRoot(e *env) *cobra.Command {
	root := &cobra.Command{
		Use:   "bergscope",
		Short: "Explore Apache Iceberg tables: what changed, when, and why a value is wrong",
		Long:  "Bergscope explores Apache Iceberg tables: what changed, when, and why a value is wrong.\n\n" + tableHelp,
		Example: `  bergscope serve                          open the demo table in a browser
  bergscope serve s3://lake/warehouse      open your own
  bergscope log s3://lake/warehouse/orders
  bergscope blame s3://lake/warehouse/orders --where "order_id = 11840"`,
		Version:       programVersion(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	for _, group := range []struct {
		title    string
		commands []func(*env) *cobra.Command
	}{
		{"Look at a table", []func(*env) *cobra.Command{
			newServeCommand, newTablesCommand, newDescribeCommand, newLogCommand, newRowsCommand, newScanCommand, newSchemaCommand,
		}},
		{"Find what went wrong", []func(*env) *cobra.Command{newLineageCommand, newDiffCommand, newBlameCommand, newWhyCommand, newCheckCommand}},
		{"Show it to others", []func(*env) *cobra.Command{newShareCommand, newExportCommand}},
		{"Repair it", []func(*env) *cobra.Command{newRollbackCommand, newUpsertCommand}},
	} {
		root.AddGroup(&cobra.Group{ID: group.title, Title: group.title + ":"})
		for _, newCommand := range group.commands {
			cmd := newCommand(e)
			cmd.GroupID = group.title
			if strings.Contains(cmd.Use, "TABLE") && !strings.Contains(cmd.Long, "TABLE is") {
				cmd.Long = cmp.Or(cmd.Long, cmd.Short+".") + "\n\n" + tableHelp
			}
			root.AddCommand(cmd)
		}
	}
	return root
}

// addBuiltIns adds cobra's own commands, made to refuse a word that they do not
// know: they would print help and succeed.
func addBuiltIns(root *cobra.Command) {
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	for _, cmd := range root.Commands() {
		switch cmd.Name() {
		case "completion":
			cmd.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
		case "help":
			cmd.Args = func(_ *cobra.Command, args []string) error {
				if _, _, err := root.Find(args); err != nil {
					return fmt.Errorf("there is no help on that: %w", err)
				}
				return nil
			}
		}
	}
}

func programVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		return info.Main.Version
	}
	return version
}
