//go:build !linux

package onnx

import "errors"

func webGPUAdapter() (name string, software bool, err error) {
	return "", false, errors.ErrUnsupported
}
