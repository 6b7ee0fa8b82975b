package study_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"bilat/internal/fixture"
	"bilat/study"
	"bilat/volume"
)

func TestPrepareConfirmsThePhasesFromTheirVoxels(t *testing.T) {
	cancer, _ := fixture.Cancer()
	other := fixture.CancerSpec()
	other.Noise *= 1.1
	again, _, err := other.Build()
	fixture.Check(t, err)
	pre, post := cancer.Phases[0].Volume.Field(), cancer.Phases[1].Volume.Field()
	volumes := map[string]*volume.Volume{
		"pre": cancer.Phases[0].Volume, "pre again": again.Phases[0].Volume,
		"1": cancer.Phases[1].Volume, "2": cancer.Phases[2].Volume,
		"sub": volume.NewField(pre.Grid).Fill(func(i int) float32 { return max(post.Data[i]-pre.Data[i], 0) }).Volume(),
	}
	for _, c := range []struct {
		given, want string
		enhances    bool
	}{
		{"pre,1,2", "pre,1,2", true},
		{"pre again,pre,1,2", "pre,1,2", true},
		{"pre,1,sub,2,sub", "pre,1,2", true},
		{"pre,pre again", "pre,pre again", false},
		{"1,pre", "1,pre", false},
		{"1,pre,2", "1,pre,2", false},
		{"1,2,pre", "1,2,pre", false},
		{"pre,1,1,2", "pre,1,2", true},
	} {
		var s study.Study
		for i, name := range strings.Split(c.given, ",") {
			s.Phases = append(s.Phases, study.Phase{Number: i, Source: name, Volume: volumes[name]})
		}
		fixture.Check(t, s.Prepare())
		var got []string
		for i, p := range s.Phases {
			if got = append(got, p.Source); p.Number != i {
				t.Errorf("%s: %s is numbered %d", c.given, p.Source, p.Number)
			}
		}
		if !slices.Equal(got, strings.Split(c.want, ",")) || (s.Unscorable == nil) != c.enhances {
			t.Errorf("%s gave %v, and %v", c.given, got, s.Unscorable)
		}
		if quiet := c.given == c.want; quiet != (len(s.Warnings) == 0) {
			t.Errorf("%s gave the warnings %q", c.given, s.Warnings)
		}
	}
}

func TestPrepareRefusesPhasesInDifferentPlaces(t *testing.T) {
	s, _ := fixture.Cancer()
	s.Phases[1].Volume.Origin.S += 100
	if err := s.Prepare(); err == nil || !strings.Contains(err.Error(), "post 1") {
		t.Errorf("got %v", err)
	}
}

func TestClock(t *testing.T) {
	for seconds, want := range map[float64]string{0: "0:00", 121.6: "2:02", 59.7: "1:00", -1371: "-22:51"} {
		back, err := study.ParseClock(want)
		if got := study.Clock(seconds); got != want || err != nil || back != math.Round(seconds) {
			t.Errorf("%v s reads %q, want %q, and that reads %v, %v", seconds, got, want, back, err)
		}
	}
	for _, text := range []string{"1.30", "1:5", "1:60", "", "NaN"} {
		if _, err := study.ParseClock(text); err == nil {
			t.Errorf("%q passed for a time", text)
		}
	}
}
