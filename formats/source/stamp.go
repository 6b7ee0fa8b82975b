package source

import (
	"fmt"
	"os"
)

// Stamp returns text that changes whenever the file does. It reads none of the file.
func (f File) Stamp() string {
	if f.zip != nil {
		if member := f.zip.members[f.Path]; member != nil {
			return fmt.Sprintln(f.Path, member.UncompressedSize64, member.CRC32)
		}
	} else if info, err := os.Stat(f.Path); err == nil {
		return fmt.Sprintln(f.Path, info.Size(), info.ModTime().UnixNano(), changed(info))
	}
	return ""
}
