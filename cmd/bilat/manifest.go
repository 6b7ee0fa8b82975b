package main

import (
	"cmp"
	"encoding/json"
	"fmt"

	"github.com/spf13/cobra"

	"bilat/inference/onnx"
	"bilat/review/batch"
)

func manifestCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "manifest PATH",
		Short: "Print a study's choice of phases, to change and give to --manifest",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, paths []string) error {
			var given studies
			if err := given.openLibrary(onnx.CPU); err != nil {
				return err
			}
			encoder := json.NewEncoder(cmd.OutOrStdout())
			encoder.SetIndent("", "  ")
			return given.eachPlan(cmd, paths, func(plan *batch.Plan, _ int) (bool, error) {
				choice := plan.Survey.Suggestion()
				// The voxels can correct what the headers suggest. A study that does not load still needs a manifest.
				if c, err := plan.Load(cmd.Context(), func(float64) {}); err == nil {
					choice = c.Study.AsChoice()
				}
				choice.Notes = map[string]string{}
				for _, series := range plan.Survey.Series {
					choice.Notes[series.Key] = fmt.Sprintf("%s: %s", series.Source, series.Remark())
				}
				return true, cmp.Or(cmd.Context().Err(), encoder.Encode(choice))
			})
		},
	}
}
