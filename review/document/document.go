// Package document writes a study's report: a PDF for people, and DICOM for the PACS.
package document

import (
	"fmt"
	"time"

	"bilat/inference"
	"bilat/review/workup"
	"bilat/study"
)

// Disclaimer stands on every report, and in the window.
const Disclaimer = "For research. Bilat is no medical device."

const simulated = "Simulated study: no patient was imaged."

// Report is a study as a reader has read it.
type Report struct {
	Workup  *workup.Workup      // never nil; holds the reader's Assessment
	Results []*inference.Result // the models whose output is shown: none, one or two
	Failure error               // why a model that was asked has no result, or nil
	// WithAI is false while the AI is hidden from the reader. Then nothing of it appears, no suggestions either.
	WithAI bool
	// Anonymous leaves the patient's name, ids and dates, the study's id and the names of series and files out of the PDF.
	Anonymous bool
	Version   string
	Time      time.Time
}

// check refuses to put one study's scores into another's report.
func (r Report) check() error {
	for _, result := range r.Results {
		if s := r.Workup.Study; result.Study.Survey != s.Survey || result.Study.ID != s.ID {
			return fmt.Errorf("the scores of %s are for another study; run the model again", result.Card.Name)
		}
	}
	return nil
}

// sideOf goes by the outline if there is one, so that it agrees with the finding's measures.
func sideOf(f workup.Finding) study.Side {
	if f.Outline != nil {
		return f.Outline.Side
	}
	return f.Side
}
