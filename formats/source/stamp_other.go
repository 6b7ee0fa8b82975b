//go:build !linux

package source

import "io/fs"

func changed(fs.FileInfo) int64 { return 0 }
