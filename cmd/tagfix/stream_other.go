//go:build !windows

package main

import (
	"errors"
	"os"
	"syscall"
)

func enableANSI(*os.File) bool { return true }

func closedPipe(err error) bool { return errors.Is(err, syscall.EPIPE) }
