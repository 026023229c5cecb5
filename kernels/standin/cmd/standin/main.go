// Standin runs a command with the stand-in for a GPU driver, to rehearse what is meant for a GPU:
//
//	go run ./kernels/standin/cmd/standin bin/lvqgpu gradcheck --device cuda
package main

import (
	"errors"
	"log"
	"os"
	"os/exec"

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
	command := exec.Command(os.Args[1], os.Args[2:]...)
	command.Env = append(os.Environ(), environment...)
	command.Stdin, command.Stdout, command.Stderr = os.Stdin, os.Stdout, os.Stderr
	err = command.Run()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		os.Exit(exit.ExitCode())
	}
	if err != nil {
		log.Fatal(err)
	}
}
