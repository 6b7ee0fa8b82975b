package main

import (
	"fmt"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"bilat/formats"
	"bilat/inference"
	"bilat/inference/onnx"
	"bilat/review/batch"
)

// studies reads those that a command is given.
type studies struct {
	batch.Reader
	shard batch.Shard
}

func (s *studies) addManifestFlag(cmd *cobra.Command) {
	cmd.Flags().StringVar(&s.Manifest, "manifest", "", "take the phases from this `FILE`; "+batch.IDMark+" in it stands for each study's id")
}

func (s *studies) addFlags(cmd *cobra.Command) {
	s.addManifestFlag(cmd)
	cmd.Flags().StringVar(&s.MaskFile, "mask-file", "", "take the breast mask from an image `FILE`; "+batch.IDMark+" in it stands for each study's id")
}

func (s *studies) addBatchFlags(cmd *cobra.Command) {
	s.addFlags(cmd)
	cmd.Flags().Var(&s.shard, "shard", "take only every nth study, from the ith on")
}

// openLibrary must come before the rest.
func (s *studies) openLibrary(device onnx.Choice) (err error) {
	s.Home, s.Library, err = openLibrary(device)
	return err
}

// planOne is for a command that takes a single study.
func (s *studies) planOne(cmd *cobra.Command, path string) (*batch.Plan, error) {
	entries, err := formats.Open(cmd.Context(), path)
	if err != nil {
		return nil, err
	}
	if len(entries) > 1 {
		return nil, fmt.Errorf("%s holds %d studies; name one, such as %s", path, len(entries), entries[0].Path)
	}
	if err := s.checkFiles(1); err != nil {
		return nil, err
	}
	return s.Plan(cmd.Context(), entries[0])
}

// checkFiles refuses a manifest or a mask that cannot be meant for so many studies.
func (s *studies) checkFiles(studies int) error {
	for flag, path := range map[string]string{"mask-file": s.MaskFile, "manifest": s.Manifest} {
		if studies > 1 && path != "" && !strings.Contains(path, batch.IDMark) {
			return fmt.Errorf("one file cannot serve %d studies; put %s in --%s", studies, batch.IDMark, flag)
		}
	}
	if strings.Contains(s.Manifest, batch.IDMark) {
		// In brackets, what a path can hold of a pattern's signs stands for itself.
		pattern := strings.NewReplacer(batch.IDMark, "*", "[", "[[]", "*", "[*]", "?", "[?]").Replace(s.Manifest)
		if found, _ := filepath.Glob(pattern); found == nil {
			return fmt.Errorf("--manifest is %s, and there is no such file for any id; mend the path", s.Manifest)
		}
	}
	return nil
}

// eachPlan visits the studies under paths one by one. One that fails is reported, and the rest go on.
// Visit is told how many there are, and says whether it had to compute anything.
func (s *studies) eachPlan(cmd *cobra.Command, paths []string, visit func(p *batch.Plan, of int) (computed bool, err error)) error {
	entries, err := formats.OpenAll(cmd.Context(), paths)
	if err != nil {
		return err
	}
	if err := s.checkFiles(len(entries)); err != nil {
		return err
	}
	var failed int
	var pace batch.Pace
	own := s.shard.Take(entries)
	for i, entry := range own {
		if len(entries) > 1 {
			cmd.PrintErrf("[%d/%d%s] %s\n", i+1, len(own), pace.Left(len(own)-i), entry.ID)
		}
		start, computed := time.Now(), false
		plan, err := s.Plan(cmd.Context(), entry)
		if err == nil {
			computed, err = visit(plan, len(entries))
		}
		if err != nil && (len(entries) == 1 || cmd.Context().Err() != nil) {
			return err
		} else if err != nil {
			cmd.PrintErrln("bilat:", err)
			failed++
		}
		if computed && i+1 < len(own) {
			runtime.GC() // so that the next study takes this one's memory
			pace.Add(time.Since(start))
		}
	}
	if failed > 0 {
		return fmt.Errorf("%d of %d studies failed", failed, len(own))
	}
	return nil
}

// each is eachPlan for a command that reads every study.
func (s *studies) each(cmd *cobra.Command, paths []string, use func(*inference.Case) error) error {
	return s.eachPlan(cmd, paths, func(p *batch.Plan, _ int) (bool, error) { return true, load(cmd, p, use) })
}

// load reads a study, and calls use on it.
func load(cmd *cobra.Command, p *batch.Plan, use func(*inference.Case) error) error {
	c, err := p.Load(cmd.Context(), func(float64) {})
	if err != nil {
		return err
	}
	if err := use(c); err != nil {
		return fmt.Errorf("%s: %w", p.Survey.Path, err)
	}
	return nil
}
