package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"bilat/inference/onnx"
	"bilat/review/export"
	"bilat/review/readers"
	"bilat/review/readers/imrmc"
	"bilat/study"
)

func readersCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "readers",
		Short: "Run a reader study, with and without the AI",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(readersCreateCommand(), readersPackCommand(), readersMergeCommand(), readersStatusCommand(), readersExportCommand(), readersAnalyzeCommand())
	return cmd
}

// onStudy returns a command that opens the reader study that its first argument names.
func onStudy(use, short string, run func(cmd *cobra.Command, s *readers.Study) error) *cobra.Command {
	return &cobra.Command{Use: use, Short: short, Args: cobra.ExactArgs(1), RunE: func(cmd *cobra.Command, args []string) error {
		s, err := readers.Open(args[0])
		if err != nil {
			return err
		}
		return run(cmd, s)
	}}
}

// inTenths prints progress that comes from one goroutine.
func inTenths(cmd *cobra.Command) study.Progress {
	var shown int
	return func(done float64) {
		if tenths := int(10 * done); tenths > shown {
			shown = tenths
			cmd.PrintErrf("%d%%\n", 10*tenths)
		}
	}
}

func readersCreateCommand() *cobra.Command {
	var in studies
	var out string
	device := onnx.Auto
	cmd := &cobra.Command{
		Use:   "create DESIGN.json --out STUDY",
		Short: "Freeze the cases and the AI's results, and draw each reader's order",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			design, err := readers.ReadDesign(args[0])
			if err != nil {
				return err
			}
			if err := in.openLibrary(device); err != nil {
				return err
			}
			s, err := readers.Create(cmd.Context(), design, out, in.Reader, inTenths(cmd))
			if err != nil {
				return err
			}
			printWarnings(cmd, slices.Concat(s.Notes, s.Warnings))
			_, err = fmt.Fprintf(cmd.OutOrStdout(), "%s holds %d cases for %d readers.\n", out, len(s.Cases), len(design.Readers))
			return err
		},
	}
	cmd.Flags().StringVar(&out, "out", "", "a new `DIR` for the study, which no reader may see")
	cmd.Flags().Var(&device, "device", "auto, cpu or gpu")
	return require(cmd, "out")
}

func readersPackCommand() *cobra.Command {
	var out, reader string
	cmd := onStudy("pack STUDY --out DIR", "Make a pack for each session that can be read now", func(cmd *cobra.Command, s *readers.Study) error {
		made, passed, err := s.Pack(cmd.Context(), out, reader, inTenths(cmd))
		for _, dir := range made {
			fmt.Fprintln(cmd.OutOrStdout(), dir)
		}
		if err == nil && made == nil {
			return fmt.Errorf("there is no pack to make:\n%s", strings.Join(passed, "\n"))
		}
		printWarnings(cmd, passed)
		return err
	})
	cmd.Flags().StringVar(&out, "out", "", "the `DIR` to put the packs in")
	cmd.Flags().StringVar(&reader, "reader", "", "only for the reader of this `NAME`")
	return require(cmd, "out")
}

func readersMergeCommand() *cobra.Command {
	var replace bool
	cmd := onStudy("merge STUDY PATH...", "Take in returned packs, or their logs of answers", func(cmd *cobra.Command, s *readers.Study) (err error) {
		for _, m := range s.Merge(cmd.Context(), replace, cmd.Flags().Args()[1:]...) {
			if _, conflict := errors.AsType[*readers.ConflictError](m.Err); conflict {
				m.Err = fmt.Errorf("%w\nThe earlier answers stand; to take these instead, give --replace", m.Err)
			} else if m.Err == nil {
				fmt.Fprintln(cmd.OutOrStdout(), m)
			}
			err = errors.Join(err, m.Err)
		}
		return err
	})
	cmd.Args = cobra.MinimumNArgs(2)
	cmd.Flags().BoolVar(&replace, "replace", false, "in a conflict, take these answers; the report says so")
	return cmd
}

func readersStatusCommand() *cobra.Command {
	var asJSON bool
	cmd := onStudy("status STUDY", "Show each reader's progress, by the merged answers", func(cmd *cobra.Command, s *readers.Study) error {
		all, err := s.Status()
		for i := 0; i < len(all) && err == nil; i++ {
			if status := all[i]; asJSON {
				err = printJSON(cmd, status)
			} else {
				_, err = fmt.Fprintf(cmd.OutOrStdout(), "%v. Arms %v, active time %v.\n", status, status.Arms, time.Duration(status.ActiveSeconds)*time.Second)
			}
		}
		return err
	})
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one JSON object for each session")
	return cmd
}

func readersExportCommand() *cobra.Command {
	var out string
	cmd := onStudy("export STUDY --out DIR", "Write the report, its figures, CSV tables and iMRMC files", func(cmd *cobra.Command, s *readers.Study) error {
		results, err := s.Results()
		if err != nil {
			return err
		}
		printWarnings(cmd, results.Warnings)
		return export.ReaderStudy{Results: results}.Write(out)
	})
	cmd.Flags().StringVar(&out, "out", "", "the `DIR` to write into")
	return require(cmd, "out")
}

func readersAnalyzeCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "analyze STUDY|FILE.imrmc",
		Short: "Print the statistics of a study, or of an iMRMC file made elsewhere",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			a, warnings, err := analyzeReadings(args[0])
			if err != nil {
				return err
			}
			if printWarnings(cmd, warnings); asJSON {
				return printJSON(cmd, a.JSON())
			}
			return export.PrintTables(cmd.OutOrStdout(), a.Tables()...)
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one JSON object")
	return cmd
}

// analysis is that of a reader study, or of an iMRMC file.
type analysis interface {
	JSON() map[string]any
	Tables() []export.Table
}

func analyzeReadings(path string) (a analysis, warnings []string, err error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		s, err := readers.Open(path)
		if err != nil {
			return nil, nil, err
		}
		results, err := s.Results()
		if err != nil {
			return nil, nil, err
		}
		return export.ReaderStudy{Results: results}, results.Warnings, nil
	}
	ratings, err := imrmc.Read(path)
	if err != nil {
		return nil, nil, err
	}
	analysed, err := export.AnalyzeRatings(ratings)
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", path, err)
	}
	return analysed, analysed.Warnings(), nil
}
