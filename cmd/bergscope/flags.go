package main

import (
	"errors"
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
			return fmt.Errorf("%s takes %s, and was given %d arguments; a value with spaces needs quotes", cmd.Name(), strings.Join(names, " "), len(args))
		}
		if at := slices.Index(args, ""); at >= 0 {
			return fmt.Errorf("%s is empty", names[at])
		}
		return nil
	}
}

// exclude refuses the flag called name beside any of the others.
func exclude(cmd *cobra.Command, name string, others ...string) {
	cmd.Args = cobra.MatchAll(cmd.Args, func(cmd *cobra.Command, _ []string) error {
		if at := slices.IndexFunc(others, cmd.Flags().Changed); at >= 0 && cmd.Flags().Changed(name) {
			return fmt.Errorf("--%s and --%s do not go together", name, others[at])
		}
		return nil
	})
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
	addFilledFlag(cmd, &selector.Snapshot, "snapshot", "the snapshot with this `id`")
	addFilledFlag(cmd, &selector.Ref, "ref", "the snapshot of the branch or tag with this `name`")
	addFilledFlag(cmd, &selector.AsOf, "as-of", "the snapshot that was current at this `time`: ISO 8601, UTC by default, or epoch milliseconds")
	addFilledFlag(cmd, &selector.Schema, "schema", "read under the schema with this `id`")
}

// addFilledFlag adds a flag that cannot be empty, so that a script's unset
// variable does not quietly choose the default.
func addFilledFlag(cmd *cobra.Command, value *string, name, usage string) {
	cmd.Flags().Func(name, usage, func(text string) error {
		if *value = text; text == "" {
			return errors.New("give a value, or leave the flag out")
		}
		return nil
	})
}

// addWhereFlag adds --where. A second one would quietly replace the first.
func addWhereFlag(cmd *cobra.Command, where *string, usage string) {
	cmd.Flags().Func("where", usage+": a `condition` written as in SQL's WHERE", func(text string) error {
		if *where != "" {
			return errors.New("give it once, and join the conditions with AND or OR")
		}
		*where = text
		return nil
	})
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
			return errors.New("give a whole number, 0 or more")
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
