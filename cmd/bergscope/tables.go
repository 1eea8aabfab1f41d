package main

import "github.com/spf13/cobra"

func newTablesCommand(*env) *cobra.Command { return &cobra.Command{Use: "tables"} }
