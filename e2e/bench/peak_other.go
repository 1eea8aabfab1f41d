//go:build !linux

package main

import "os"

// Memory is measured on Linux only.

func peakMB(*os.ProcessState) float64 { return 0 }

func forgetPeak() {}

func runningPeakMB(int) float64 { return 0 }
