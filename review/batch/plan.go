// Package batch reads and scores studies one after another, and never computes a result twice.
package batch

import (
	"context"
	"errors"
	"io/fs"
	"strings"

	"bilat/inference"
	"bilat/review/store"
	"bilat/study"
)

// IDMark stands for each study's id in the path of a file that belongs to it.
const IDMark = "{id}"

// Reader says how studies are read.
type Reader struct {
	Home               store.Home
	Library            *inference.Library
	Manifest, MaskFile string // paths, perhaps with IDMark, or ""
}

// Plan is how one study will be read. Making it reads no voxels.
type Plan struct {
	Reader
	Survey *study.Survey
	Choice *study.Choice // nil if the user has made none
}

// Plan goes by the study's manifest, or else by what the user has chosen in the window.
func (r Reader) Plan(ctx context.Context, entry study.Entry) (*Plan, error) {
	survey, err := entry.Survey(ctx)
	if err != nil {
		return nil, err
	}
	p := &Plan{Reader: r, Survey: survey}
	p.MaskFile = strings.ReplaceAll(r.MaskFile, IDMark, entry.ID)
	if r.Manifest != "" {
		p.Choice, err = store.ReadChoice(strings.ReplaceAll(r.Manifest, IDMark, entry.ID))
		if !errors.Is(err, fs.ErrNotExist) || !strings.Contains(r.Manifest, IDMark) { // in a cohort, only some studies need one
			return p, err
		}
	}
	p.Choice, err = r.Home.Choice(survey)
	return p, err
}

// Load reads the study.
func (p *Plan) Load(ctx context.Context, progress study.Progress) (*inference.Case, error) {
	s, err := p.Survey.Load(ctx, p.Choice, progress)
	if err != nil {
		return nil, err
	}
	c := p.Library.NewCase(s)
	if p.MaskFile != "" {
		c.Masker = inference.MaskFile(p.MaskFile)
	}
	return c, nil
}
