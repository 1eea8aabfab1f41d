package main

import "github.com/spf13/cobra"

func newShareCommand(*env) *cobra.Command { return &cobra.Command{Use: "share"} }
