package dicom

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/suyashkumar/dicom/pkg/tag"

	"bilat/formats/label"
	"bilat/study"
	"bilat/volume"
)

// Dynamic sequences are T1-weighted, with an echo time of a few milliseconds.
const maxEchoMS = 30

// kind is what all images of one stack have in common.
type kind struct {
	series, frameOfReference string
	number                   int
	description, imageType   string
	modality, bodyPart       string
	laterality               study.Side
	simulated, siemens       bool
	counted                  bool // whether the images say which time point they are

	columns, rows int
	right, down   volume.Point // the steps to the next column and row
	thickness     float64
	unoriented    bool // see study.Study
	signed        bool
	samples       int

	repetition, echo, flip           float64 // milliseconds and degrees; 0 if not given
	spinEcho, echoPlanar, suppressed bool
}

func kindOf(v *values) *kind {
	component := map[float64]string{1: "PHASE", 2: "REAL", 3: "IMAGINARY"}[v.number(0, geComponent)]
	imageType := []string{v.code(tag.FrameType, tag.ImageType), v.code(siemensType), cmp.Or(component, v.code(tag.ComplexImageComponent))}
	return &kind{
		series: v.code(tag.SeriesInstanceUID), frameOfReference: v.code(tag.FrameOfReferenceUID),
		number:      int(v.number(0, tag.SeriesNumber)),
		description: v.text(tag.SeriesDescription), imageType: strings.ToUpper(strings.Join(imageType, `\`)),
		modality: v.code(tag.Modality), bodyPart: strings.ToUpper(v.code(tag.BodyPartExamined)),
		laterality: map[string]study.Side{"L": study.Left, "R": study.Right}[v.code(tag.FrameLaterality, tag.ImageLaterality, tag.Laterality)],
		simulated:  v.code(tag.ImageComments) == study.SimulatedMark,
		siemens:    strings.HasPrefix(strings.ToUpper(v.code(tag.Manufacturer)), "SIEMENS"),

		columns: int(v.number(0, tag.Columns)), rows: int(v.number(0, tag.Rows)),
		thickness: cmp.Or(math.Round(math.Abs(v.number(0, tag.SliceThickness))*100)/100, 1),
		signed:    v.number(0, tag.PixelRepresentation) == 1, samples: int(v.number(1, tag.SamplesPerPixel)),

		repetition: v.number(0, tag.RepetitionTime), echo: v.number(0, tag.EffectiveEchoTime, tag.EchoTime), flip: v.number(0, tag.FlipAngle),
		spinEcho:   v.has(tag.ScanningSequence, "SE") || v.has(tag.EchoPulseSequence, "SPIN"),
		echoPlanar: v.has(tag.ScanningSequence, "EP") || v.has(tag.EchoPlanarPulseSequence, "YES"),
		suppressed: v.has(tag.ScanOptions, "FS", "SFS") || v.has(tag.SpectrallySelectedSuppression, "FAT"),
	}
}

func (k *kind) name() string {
	if k.description == "" {
		return fmt.Sprintf("series %d", k.number)
	}
	return fmt.Sprintf("%s (series %d)", k.description, k.number)
}

func (k *kind) normal() volume.Point { return k.right.Cross(k.down).Unit() }

func (k *kind) sagittal() bool { return math.Abs(k.normal().L) > 0.9 }

// samePlane reports whether two kinds have the same matrix, spacing and orientation.
func (k *kind) samePlane(other *kind) bool {
	const toleranceMM = 0.2 // at the far edge of the image
	return k.columns == other.columns && k.rows == other.rows &&
		k.right.Sub(other.right).Norm()*float64(k.columns) <= toleranceMM &&
		k.down.Sub(other.down).Norm()*float64(k.rows) <= toleranceMM
}

func nearly(a, b float64) bool { return math.Abs(a-b) <= 0.1*max(a, b) }

func (k *kind) sameProtocol(other *kind) bool {
	return k.suppressed == other.suppressed && nearly(k.flip, other.flip) && nearly(k.repetition, other.repetition) && nearly(k.echo, other.echo)
}

// sameStack reports whether images of two kinds belong together.
func (k *kind) sameStack(other *kind) bool {
	a, b := *k, *other
	a.right, a.down, a.repetition, a.echo, a.description = b.right, b.down, b.repetition, b.echo, b.description
	return a == b && k.samePlane(other) && math.Abs(k.echo-other.echo) < 0.1
}

// whyNoPhase returns the reason why images of this kind cannot be phases, or "".
func (k *kind) whyNoPhase(hints label.Hints) string {
	switch {
	case k.modality != "MR" && k.modality != "":
		return fmt.Sprintf("not an MR image (%.16s)", k.modality)
	case k.samples != 1:
		return "a colour image"
	case strings.Contains(k.imageType, "MOSAIC"):
		return "a mosaic, whose tiles Bilat does not take apart"
	case hints.NoPhase != "":
		return hints.NoPhase
	case k.echo > maxEchoMS:
		return "not T1-weighted"
	case k.spinEcho:
		return "a spin-echo sequence"
	case k.echoPlanar:
		return "an echo-planar sequence"
	case k.unoriented:
		return "without a position in the patient"
	}
	return ""
}

// elsewhere reports whether the headers name a body part that no breast protocol is filed under.
func (k *kind) elsewhere() bool {
	return slices.Contains(strings.Fields("BRAIN HEAD NECK HEADNECK ORBIT SPINE CSPINE TSPINE LSPINE LIVER KIDNEY PELVIS PROSTATE CERVIX UTERUS RECTUM HIP THIGH KNEE LEG ANKLE FOOT HAND"), k.bodyPart)
}
