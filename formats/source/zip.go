package source

import (
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/klauspost/compress/zip"
)

const maxUnpackedBytes = 128 << 30

// archive is an open zip. Its file is closed when the last of its Files has been collected.
type archive struct{ members map[string]*zip.File }

// IsZip reports whether a path is named as a zip.
func IsZip(path string) bool { return strings.EqualFold(filepath.Ext(path), ".zip") }

// ListZip returns the files in a zip, but for hidden ones.
func ListZip(zipPath string) ([]File, error) {
	opened, err := zip.OpenReader(zipPath)
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // names are only ever looked up
		return nil, fmt.Errorf("%s is no zip, or is cut short (%w); copy it again", zipPath, err)
	}
	files, err := (&archive{map[string]*zip.File{}}).list(zipPath, opened.File)
	if err != nil {
		return nil, errors.Join(fmt.Errorf("%s %w", zipPath, err), opened.Close())
	}
	return files, nil
}

func (a *archive) list(zipPath string, members []*zip.File) (files []File, err error) {
	const encrypted = 1
	var total uint64
	for _, member := range members {
		name := path.Clean("/" + strings.ReplaceAll(member.Name, `\`, "/")) // which leaves no way up
		parts, file := strings.Split(name[1:], "/"), File{filepath.Join(zipPath, name), a}
		switch total += min(member.UncompressedSize64, maxUnpackedBytes+1); {
		case total > maxUnpackedBytes || len(members) > maxFiles || len(parts) > maxDepth:
			return nil, fmt.Errorf("is past the limit of %d GB unpacked, %d files or %d nested folders; open a part of it", maxUnpackedBytes>>30, maxFiles, maxDepth)
		case !member.Mode().IsRegular() || slices.ContainsFunc(parts, hidden):
		case member.Flags&encrypted != 0:
			return nil, errors.New("is encrypted; unpack it with its password")
		case member.Method != zip.Store && member.Method != zip.Deflate:
			return nil, fmt.Errorf("is packed by method %d, and Bilat reads only deflate; unpack it", member.Method)
		case a.members[file.Path] != nil:
			return nil, fmt.Errorf("holds two files named %s; unpack it", path.Base(name))
		default:
			a.members[file.Path], files = member, append(files, file)
		}
	}
	return files, nil
}

func (a *archive) open(path string) (*Reader, error) {
	member := a.members[path]
	if member == nil {
		return nil, fmt.Errorf("the zip has no %s", filepath.Base(path))
	}
	content, err := member.Open()
	if err != nil {
		return nil, damaged(err)
	}
	size := min(member.UncompressedSize64, member.CompressedSize64*BestDeflateRatio)
	r := NewReader(content, int64(size))
	r.closer = content
	return r, nil
}
