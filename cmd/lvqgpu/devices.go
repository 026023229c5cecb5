package main

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/lvqgpu/lvqgpu/engine"
)

func devicesCommand() *cobra.Command {
	c := &cobra.Command{
		Use: "devices", Short: "Show what there is to train on, or what is missing",
		Example: "  lvqgpu devices", Args: arguments(),
	}
	asJSON, needGPU := jsonFlag(c), c.Flags().Bool("need-gpu", false, "fail if no GPU is usable")
	c.RunE = func(c *cobra.Command, _ []string) (err error) {
		found := engine.FindDevices()
		if *asJSON {
			err = printJSON(c, found)
		} else {
			printTable(c, devicesTable(found))
		}
		if *needGPU && !found.CUDA.Usable() {
			return errors.New("no GPU is usable: " + found.CUDA.Problem)
		}
		return err
	}
	return c
}

func devicesTable(found engine.Devices) [][]string {
	cuda := found.CUDA
	table := [][]string{{"cpu", fmt.Sprintf("%d cores, %s", found.Cores, found.Vectors)}}
	for _, d := range cuda.Devices {
		description := fmt.Sprintf("%s, %.1f GiB, compute capability %d.%d: %s",
			d.Name, float64(d.Memory)/(1<<30), d.Major, d.Minor, cmp.Or(d.Problem, "usable"))
		table = append(table, []string{fmt.Sprint("cuda:", d.Ordinal), description})
	}
	if cuda.Driver != "" {
		table = append(table, []string{"driver", fmt.Sprintf("CUDA %s, through %s", cuda.Driver, cuda.Binding)})
	}
	if cuda.NVRTC != "" {
		table = append(table, []string{"nvrtc", cuda.NVRTC + " at " + cuda.NVRTCPath})
	}
	if cuda.Problem != "" {
		table = append(table, []string{"cuda", "not usable: " + cuda.Problem})
	}
	return table
}

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use: "version", Short: "Print the version", Example: "  lvqgpu version", Args: arguments(),
		RunE: func(c *cobra.Command, _ []string) error {
			say(c, "lvqgpu %s, %s, %s/%s", engine.Version(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
			return nil
		},
	}
}
