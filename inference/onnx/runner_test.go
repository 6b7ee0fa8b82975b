package onnx_test

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"bilat/assets"
	"bilat/inference"
	"bilat/inference/onnx"
	"bilat/internal/fixture"
	"bilat/preprocess/recipe"
)

// embedded returns a runner for an embedded network, with noise for its first input.
func embedded(t *testing.T, name string, choice onnx.Choice) (*onnx.Runner, []onnx.Tensor) {
	fixture.Runtime(t)
	entry, err := new(inference.Library).Entry(name)
	fixture.Check(t, err)
	r, err := recipe.New(entry.Card.Spec)
	fixture.Check(t, err)
	graph := onnx.Graph{Outputs: []string{"probabilities"}, CPUSwitch: entry.Card.CPUSwitch}
	graph.File, err = fs.ReadFile(assets.Models(), name+".onnx")
	fixture.Check(t, err)
	var inputs []onnx.Tensor
	for _, port := range r.Ports {
		graph.Inputs, inputs = append(graph.Inputs, port.Name), append(inputs, onnx.Tensor{Shape: port.Shape, Data: make([]float32, onnx.Len(port.Shape))})
	}
	dice := rand.New(rand.NewPCG(1, 2))
	for i := range inputs[0].Data {
		inputs[0].Data[i] = dice.Float32() * float32(max(0, math.Sin(float64(i)*math.Pi/8192))) // with blank stripes
	}
	runner := &onnx.Runner{Load: func() (onnx.Graph, error) { return graph, nil }, Choice: choice, Vetted: true}
	runner.Prove = func(func([]onnx.Tensor) ([]onnx.Tensor, error)) error { return nil }
	t.Cleanup(runner.Close)
	return runner, inputs
}

// gap returns the largest difference between two results' probabilities.
func gap(a, b onnx.Result) (worst float64) {
	for i, p := range a.Outputs[0].Data {
		worst = max(worst, math.Abs(float64(p-b.Outputs[0].Data[i])))
	}
	return worst
}

func TestAFailingOrWrongGPUGivesWayToTheCPUOnlyUnderAuto(t *testing.T) {
	for _, broken := range []bool{true, false} {
		runner, inputs := embedded(t, "swin-mip", onnx.CPU)
		if runner.UseFakeGPU(broken); !broken {
			runner.Prove = func(func([]onnx.Tensor) ([]onnx.Tensor, error)) error { return errors.New("it is wrong") }
		}
		runner.Choice = onnx.GPU
		if _, err := runner.Run(t.Context(), inputs); err == nil {
			t.Error("a network that must run on a GPU gave a result")
		}
		runner.Choice = onnx.Auto
		result, err := runner.Run(t.Context(), inputs)
		if err != nil || result.Device.Kind != onnx.CPU || !strings.Contains(result.Note, "failed on the GPU, Fake") {
			t.Errorf("got %v with the note %q, and %v", result.Device, result.Note, err)
		}
	}
}

func TestARunCanBeCancelledAndRepeated(t *testing.T) {
	runner, inputs := embedded(t, "prism", onnx.CPU)
	runner.WarmUp()
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	if _, err := runner.Run(ctx, inputs); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
	_, err := runner.Run(t.Context(), inputs)
	fixture.Check(t, err)
}

// The window can load, run and close one network while a batch runs another.
func TestNetworksShareAGPU(t *testing.T) {
	t.Setenv("VK_ICD_FILENAMES", fixture.Lavapipe(t))
	alone, inputs := embedded(t, "swin-mip", onnx.CPU)
	want, err := alone.Run(t.Context(), inputs)
	fixture.Check(t, err)
	var users sync.WaitGroup
	for range 2 {
		runner, _ := embedded(t, "swin-mip", onnx.GPU)
		users.Go(func() {
			defer runner.Close()
			got, err := runner.Run(t.Context(), inputs)
			if err != nil || gap(got, want) > 1e-4 {
				t.Errorf("got %v and %v, not %v", got.Outputs, err, want.Outputs)
			}
		})
	}
	users.Wait()
}

func TestEveryMatrixProductRunsOnWebGPU(t *testing.T) {
	t.Setenv("VK_ICD_FILENAMES", fixture.Lavapipe(t))
	product := regexp.MustCompile(`MatMul|Gemm|Conv|Attention`)
	for _, name := range []string{"swin-mip", "prism"} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			runner, inputs := embedded(t, name, onnx.CPU)
			cpu, err := runner.Run(t.Context(), inputs)
			fixture.Check(t, err)
			runner.Close()
			fixture.Check(t, runner.UseProfiledWebGPU(filepath.Join(dir, "profile")))
			gpu, err := runner.Run(t.Context(), inputs)
			fixture.Check(t, err)
			runner.Close()

			worst, products := gap(cpu, gpu), map[string]int{}
			for _, event := range readProfile(t, dir) {
				if product.MatchString(event.Args.Operator) {
					products[event.Args.Provider]++
				}
			}
			t.Logf("it differs from the CPU by %.1e, and its products ran on %v", worst, products)
			entry, _ := new(inference.Library).Entry(name)
			tolerance := map[bool]float64{false: 1e-3, true: 0.02}[entry.Card.Precision == "int8"]
			if worst > tolerance || len(products) != 1 || products["WebGpuExecutionProvider"] == 0 {
				t.Fail()
			}
		})
	}
}

type event struct {
	Args struct {
		Operator string `json:"op_name"`
		Provider string `json:"provider"`
	}
}

func readProfile(t *testing.T, dir string) (events []event) {
	files, err := os.ReadDir(dir)
	fixture.Check(t, err)
	profile, err := os.ReadFile(filepath.Join(dir, files[0].Name()))
	fixture.Check(t, err)
	fixture.Check(t, json.Unmarshal(profile, &events))
	return events
}
