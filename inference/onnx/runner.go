package onnx

import (
	"context"
	"fmt"
	"sync"
)

// NoGPUNote is the note for a graph that was left to choose its device, and found no GPU.
const NoGPUNote = "No GPU could be used, so the network ran on the CPU. `bilat doctor` says why."

// Runner loads a graph when it is first needed, and keeps it. Under Auto it moves to the CPU when
// the GPU fails. It is safe for concurrent use.
type Runner struct {
	Load   func() (Graph, error)
	Choice Choice
	// Prove must succeed on a device before any of its results is given out.
	Prove func(run func([]Tensor) ([]Tensor, error)) error
	// Vetted spares a CPU the proof. A GPU's driver, or the runtime's shaders, can be wrong without failing.
	Vetted bool

	mu      sync.Mutex
	session *session
	failure string // why the GPU was given up, if it was
}

// Result is what a graph gave.
type Result struct {
	Outputs []Tensor // in the order of the Graph's
	Device  Device
	Note    string // why it is not a GPU, under Auto
}

// Run runs the graph once. It stops when ctx ends.
func (r *Runner) Run(ctx context.Context, inputs []Tensor) (Result, error) {
	return r.onDevice(ctx, func() ([]Tensor, error) {
		if r.session.device.Kind == GPU || !r.Vetted {
			if err := r.prove(ctx); err != nil {
				return nil, err
			}
		}
		return r.session.run(ctx, inputs)
	})
}

// Check runs only the proof, and returns the device that passed it.
func (r *Runner) Check(ctx context.Context) (Device, error) {
	result, err := r.onDevice(ctx, func() ([]Tensor, error) { return nil, r.prove(ctx) })
	return result.Device, err
}

// onDevice does work with an open session, and again on the CPU if a GPU fails under Auto.
func (r *Runner) onDevice(ctx context.Context, work func() ([]Tensor, error)) (Result, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if err := r.open(); err != nil {
		return Result{}, err
	}
	outputs, err := work()
	if failed := r.session.device; err != nil && r.Choice == Auto && failed.Kind == GPU && ctx.Err() == nil {
		r.failure = fmt.Sprintf("The network failed on the %v (%v), so it ran on the CPU.", failed, err)
		r.close()
		if err := r.open(); err != nil {
			return Result{}, err
		}
		outputs, err = work()
	}
	result := Result{Outputs: outputs, Device: r.session.device, Note: r.failure}
	if r.Choice == Auto && result.Device.Kind == CPU && r.failure == "" {
		result.Note = NoGPUNote
	}
	return result, err
}

func (r *Runner) prove(ctx context.Context) (err error) {
	if !r.session.proven {
		err = r.Prove(func(inputs []Tensor) ([]Tensor, error) { return r.session.run(ctx, inputs) })
		r.session.proven = err == nil
	}
	return err
}

// WarmUp loads the graph, so that this can overlap other work. Run reports what goes wrong.
func (r *Runner) WarmUp() {
	r.mu.Lock()
	defer r.mu.Unlock()
	_ = r.open()
}

// Close releases the graph, once it is not running. It is loaded again if it is used again.
func (r *Runner) Close() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.close()
}

func (r *Runner) open() error {
	if r.session != nil {
		return nil
	}
	graph, err := r.Load()
	if err != nil {
		return err
	}
	choice := r.Choice
	if r.failure != "" {
		choice = CPU
	}
	r.session, err = open(graph, choice)
	return err
}

func (r *Runner) close() {
	if r.session != nil {
		r.session.close()
		r.session = nil
	}
}
