package source

import (
	"io/fs"
	"syscall"
)

// changed returns a time that, unlike that of the last change to the content, no copy can set back.
func changed(info fs.FileInfo) int64 { return info.Sys().(*syscall.Stat_t).Ctim.Nano() }
