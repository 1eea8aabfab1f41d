package main

import "github.com/spf13/cobra"

func newServeCommand(*env) *cobra.Command { return &cobra.Command{Use: "serve"} }
