package main

import "github.com/spf13/cobra"

func newUpsertCommand(*env) *cobra.Command { return &cobra.Command{Use: "upsert"} }
