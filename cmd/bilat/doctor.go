package main

import (
	"cmp"
	"fmt"
	"io"
	"runtime"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"bilat/inference"
	"bilat/inference/onnx"
)

type diagnosis struct {
	Version  string        `json:"version"`
	System   string        `json:"system"`
	Cores    int           `json:"cores"`
	Home     string        `json:"home"`
	Models   string        `json:"models"`
	Runtime  *onnx.Runtime `json:"runtime"`
	GPUs     []onnx.Probe  `json:"gpus"`
	Auto     *onnx.Device  `json:"auto"` // where a network ran when left to choose
	Problems []string      `json:"problems"`
}

func doctorCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Show the version, the runtime library, the devices and the folders",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			d := diagnosis{Version: version, System: runtime.GOOS + "/" + runtime.GOARCH, Cores: runtime.GOMAXPROCS(0), Problems: []string{}}
			home, library, err := openLibrary(onnx.Auto)
			if err != nil {
				d.Problems = append(d.Problems, err.Error())
			}
			if library != nil {
				d.Home, d.Models = string(home), library.Dir
				if err := d.tryNetwork(cmd, library); err != nil {
					d.Problems = append(d.Problems, err.Error())
				}
				_, unusable := library.Entries()
				for _, err := range unusable {
					d.Problems = append(d.Problems, err.Error())
				}
			}
			if asJSON {
				return printJSON(cmd, d)
			}
			return d.print(cmd.OutOrStdout())
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one JSON object")
	return cmd
}

func (d *diagnosis) tryNetwork(cmd *cobra.Command, library *inference.Library) error {
	loaded, err := onnx.Load()
	if err != nil {
		return err
	}
	d.Runtime = &loaded
	model, err := library.Model(inference.SampleNetwork)
	if err != nil {
		return err
	}
	network := model.(inference.Network)
	if d.GPUs, err = network.ProbeGPUs(); err != nil {
		return err
	}
	device, err := network.Check(cmd.Context())
	if err == nil {
		d.Auto = &device
	}
	return err
}

func (d *diagnosis) print(w io.Writer) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "Bilat\t%s on %s, %d cores\nsettings\t%s\nmodels\t%s\n", d.Version, d.System, d.Cores, d.Home, d.Models)
	if d.Runtime != nil {
		fmt.Fprintf(table, "ONNX Runtime\t%s, %s\n", d.Runtime.Version, d.Runtime.Path)
	}
	for _, gpu := range d.GPUs {
		fmt.Fprintf(table, "%s\t%s\n", gpu.Provider, cmp.Or(gpu.Problem, gpu.String()))
	}
	if d.Auto != nil {
		fmt.Fprintf(table, "auto\t%v; %s passed its test there\n", d.Auto, inference.SampleNetwork)
	}
	for _, problem := range d.Problems {
		fmt.Fprintf(table, "problem\t%s\n", problem)
	}
	return table.Flush()
}
