package main

import "github.com/spf13/cobra"

func newExportCommand(*env) *cobra.Command { return &cobra.Command{Use: "export"} }
