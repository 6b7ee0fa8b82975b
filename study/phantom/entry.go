package phantom

import (
	"context"
	"fmt"

	"bilat/study"
)

// Entry returns the study as if it had been found in files.
func (s Spec) Entry() study.Entry {
	return study.Entry{ID: s.ID, Path: s.ID, Survey: func(context.Context) (*study.Survey, error) {
		built, _, err := s.Build()
		if err != nil {
			return nil, err
		}
		v := &study.Survey{ID: s.ID, Path: s.ID, Fingerprint: "simulated " + s.ID, Counted: true, PreIsNamed: true, Stamp: func() string { return fmt.Sprint(s) }}
		for i, p := range built.Phases {
			v.Series = append(v.Series, study.Series{Key: p.Name(), Source: p.Source, Grid: p.Volume.Grid, Time: p.Time, Simulated: true})
			v.Propose(i, i, "simulated")
		}
		v.Read = func(_ context.Context, series []int, _ study.Progress) (scans []study.Scan) {
			for _, i := range series {
				shared := *built.Phases[i].Volume // which has the standard axes, so nothing turns it
				scans = append(scans, study.Scan{Volume: &shared})
			}
			return scans
		}
		return v, nil
	}}
}
