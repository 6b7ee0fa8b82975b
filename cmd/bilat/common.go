package main

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"bilat/inference"
	"bilat/inference/onnx"
	"bilat/review/store"
	"bilat/volume"
)

// openLibrary returns the user's folder and models.
func openLibrary(device onnx.Choice) (store.Home, *inference.Library, error) {
	home, err := store.FindHome()
	if err != nil {
		return "", nil, err
	}
	settings, err := home.Settings()
	library := &inference.Library{Dir: home.ModelDir(), Device: device, Preferred: settings.DefaultModel}
	if program, err := onnx.ProgramPath(); err == nil {
		library.ProgramDir = filepath.Dir(program)
	}
	return home, library, err
}

// pointOf returns the point that --at gives, or nil without the flag.
func pointOf(lps []float64) (*volume.Point, error) {
	if lps == nil {
		return nil, nil
	} else if len(lps) != 3 {
		return nil, errors.New("--at needs three numbers: L,P,S")
	}
	return &volume.Point{L: lps[0], P: lps[1], S: lps[2]}, nil
}

func printWarnings(cmd *cobra.Command, warnings []string) {
	for _, warning := range warnings {
		cmd.PrintErrln("warning:", warning)
	}
}

func printJSON(cmd *cobra.Command, value any) error {
	encoder := json.NewEncoder(cmd.OutOrStdout())
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// require marks flags that a command cannot do without.
func require(cmd *cobra.Command, names ...string) *cobra.Command {
	for _, name := range names {
		cobra.CheckErr(cmd.MarkFlagRequired(name))
	}
	return cmd
}

func exists(path string) bool { return sameFile(path, path) }

func sameFile(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}
