package mask

import (
	"errors"

	"bilat/study"
	"bilat/volume"
)

// Segment is one of a mask's, on a part of a study's grid.
type Segment struct {
	Name   string
	Labels *volume.Labels // 1 or 0
}

// On returns the segments that lie in a study, or the reason why the mask cannot be that study's.
func (m *Mask) On(s *study.Study) (segments []Segment, err error) {
	sameSpace := m.Space != "" && s.Survey != nil && m.Space == s.Series(s.Phases[0].Key).Space
	switch {
	case !s.Positioned():
		return nil, errors.New("the study's files give no position in the patient, so nothing says where the mask lies in them")
	case m.Patient.Likeness(s.Patient()) == study.Different:
		return nil, errors.New("it is another patient's")
	case m.StudyID != "" && s.FromDICOM() && m.StudyID != s.ID && !sameSpace:
		return nil, errors.New("it was drawn on another study, so its positions do not hold in this one")
	}
	if placed := m.Labels.Onto(s.Grid()); placed != nil {
		parts := placed.Split()
		for i, name := range m.Segments {
			if own := parts[uint8(i+1)]; own != nil {
				segments = append(segments, Segment{name, own})
			}
		}
	}
	if segments == nil {
		return nil, errors.New("nothing that it marks lies in this study's images")
	}
	return segments, nil
}
