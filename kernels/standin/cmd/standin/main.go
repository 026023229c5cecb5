// Standin runs a command with the stand-in for a GPU driver, to rehearse what is meant for a GPU:
//
//	go run ./kernels/standin/cmd/standin bin/lvqgpu gradcheck --device cuda
package main

import (
	"log"
	"os"
	"slices"
	"syscall"

	"github.com/lvqgpu/lvqgpu/kernels/standin"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) < 2 {
		log.Fatal("usage: standin COMMAND [ARGUMENT...]")
	}
	environment, err := standin.Environment()
	if err != nil {
		log.Fatal(err)
	}
	// The command replaces this process, so that signals and the exit status are its own.
	log.Fatal(syscall.Exec("/usr/bin/env", slices.Concat([]string{"env"}, environment, os.Args[1:]), os.Environ()))
}
