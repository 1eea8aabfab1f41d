package main

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/output"
	"github.com/bergscope/bergscope/server/sources"
)

// arguments requires exactly the named arguments, and names the one that is missing.
func arguments(names ...string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) < len(names) {
			return fmt.Errorf("%s needs %s", cmd.Name(), strings.Join(names[len(args):], " and "))
		}
		if len(args) > len(names) {
			return fmt.Errorf("%s takes %s, and was given %d arguments", cmd.Name(), strings.Join(names, " "), len(args))
		}
		return nil
	}
}

// unfold puts cobra's suggestions on the line of its message.
func unfold(message string) string {
	message, suggestions, suggested := strings.Cut(message, "\n\nDid you mean this?")
	if suggested {
		message += " (did you mean " + strings.Join(strings.Fields(suggestions), " or ") + "?)"
	}
	return message
}

// addSourceFlags adds the flags that say where TABLE is.
func addSourceFlags(cmd *cobra.Command, options *sources.Options) {
	cmd.Flags().StringVar(&options.Catalog, "catalog", "", "a REST catalog's URL, a warehouse folder, or a `name` in ~/.iceberg-go.yaml or ~/.pyiceberg.yaml")
	cmd.Flags().StringArrayVar(&options.Allow, "allow", nil, "also read the table's files beneath this `prefix`; may be repeated")
}

// addSelectorFlags adds the flags that choose a snapshot.
func addSelectorFlags(cmd *cobra.Command, selector *api.Selector) {
	cmd.Flags().StringVar(&selector.Snapshot, "snapshot", "", "the snapshot with this `id`")
	cmd.Flags().StringVar(&selector.Ref, "ref", "", "the snapshot of the branch or tag with this `name`")
	cmd.Flags().StringVar(&selector.AsOf, "as-of", "", "the snapshot that was current at this `time`: ISO 8601, UTC by default, or epoch milliseconds")
	cmd.Flags().StringVar(&selector.Schema, "schema", "", "read under the schema with this `id`")
}

const tableFormat = "table"

// format is the value of --format.
type format string

func formatNames() []string {
	return []string{tableFormat, output.JSONL, output.CSV, output.Arrow, output.Parquet}
}

func (f *format) String() string { return string(*f) }
func (f *format) Type() string   { return "format" }

func (f *format) Set(name string) error {
	if name = strings.ToLower(name); !slices.Contains(formatNames(), name) {
		return fmt.Errorf("choose %s", strings.Join(formatNames(), ", "))
	}
	*f = format(name)
	return nil
}

func (f *format) binary() bool { return *f == output.Arrow || *f == output.Parquet }

// addFormatFlag adds --format, for env.print.
func addFormatFlag(cmd *cobra.Command) *format {
	f := new(format(tableFormat))
	cmd.Flags().Var(f, "format", strings.Join(formatNames(), ", "))
	// This fails only for a flag that does not exist.
	_ = cmd.RegisterFlagCompletionFunc("format", cobra.FixedCompletions(formatNames(), cobra.ShellCompDirectiveNoFileComp))
	return f
}

// addListFlag adds a comma-separated flag that may be repeated. Given empty, it
// makes the list empty rather than nil.
func addListFlag(cmd *cobra.Command, list *[]string, name, usage string) {
	cmd.Flags().Func(name, usage, func(text string) error {
		*list = slices.Concat(*list, api.SplitList(text))
		if *list == nil {
			*list = []string{}
		}
		return nil
	})
}

func addLimitFlags(cmd *cobra.Command, request *api.Request) {
	cmd.Flags().BoolVar(&request.Count, "count", false, "print only how many there are")
	cmd.Flags().Func("limit", "stop after `N` records", func(text string) error {
		n, err := strconv.ParseInt(text, 10, 64)
		if err != nil || n < 0 {
			return fmt.Errorf("give a whole number, 0 or more")
		}
		request.Limit = &n
		return nil
	})
}

func addCastFlag(cmd *cobra.Command, request *api.Request) {
	request.Cast = map[string]string{}
	cmd.Flags().Func("cast", "convert columns, by a `list` such as \"a=string,b=decimal(9,2)\"", func(text string) error {
		items := api.SplitList(text)
		for i := 0; i < len(items); i++ {
			item := items[i]
			if strings.Contains(item, "(") && !strings.HasSuffix(item, ")") && i+1 < len(items) {
				i++ // the comma was the type's own
				item += "," + items[i]
			}
			at := strings.LastIndexByte(item, '=')
			if at < 0 {
				return fmt.Errorf("%q is not of the form column=type", item)
			}
			request.Cast[strings.TrimSpace(item[:at])] = item[at+1:]
		}
		return nil
	})
}
