package images

import (
	"cmp"
	"encoding/json"
	"math"
	"strings"
	"time"

	"bilat/formats/label"
	"bilat/formats/source"
)

// sidecar is what dcm2niix keeps of the DICOM headers, in a JSON file beside the image.
type sidecar struct {
	protocol
	SeriesDescription, AcquisitionTime string
	SeriesNumber                       float64
	ImageType                          []string
}

type protocol struct {
	ScanningSequence, ScanOptions       string
	RepetitionTime, EchoTime, FlipAngle float64
}

// readSidecar gives nothing for a file that is missing or is some other JSON.
func readSidecar(from source.File) (s sidecar) {
	const maxBytes = 1 << 20
	r, err := from.Open()
	if err != nil {
		return s
	}
	defer r.Close()
	if raw := make([]byte, min(r.Left(), maxBytes)); r.Fill(raw) == nil {
		_ = json.Unmarshal(raw, &s) // it keeps the fields that have the right type
	}
	return s
}

// since returns the seconds from another file's acquisition to this one's, across midnight too, or NaN.
func (f *file) since(other *file) float64 {
	from, errFrom := time.Parse("15:4:5", other.sidecar().AcquisitionTime)
	to, errTo := time.Parse("15:4:5", f.sidecar().AcquisitionTime)
	if errFrom != nil || errTo != nil {
		return math.NaN()
	}
	return math.Remainder(to.Sub(from).Seconds(), 24*3600)
}

func (f *file) readHints() label.Hints {
	s := f.sidecar()
	h := label.Read(cmp.Or(s.SeriesDescription, f.stem), strings.Join(s.ImageType, `\`))
	if s.SeriesDescription == "" && strings.Contains(strings.ToLower(f.stem), "mask") { // only scanners call pre that
		h.NoPhase = label.Mask
	}
	return h
}
