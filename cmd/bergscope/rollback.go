package main

import "github.com/spf13/cobra"

func newRollbackCommand(*env) *cobra.Command { return &cobra.Command{Use: "rollback"} }
