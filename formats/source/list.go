package source

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Limits on a search, which make a mistaken choice such as a whole disk fail quickly.
const (
	maxFiles = 2_000_000
	maxDepth = 32
)

// hidden covers such names as the ._ files of macOS, and the system folders of removable disks.
func hidden(name string) bool {
	return strings.HasPrefix(name, ".") || slices.Contains([]string{"lost+found", "System Volume Information", "$RECYCLE.BIN", "__MACOSX"}, name)
}

// List returns the files under root that are not hidden. It follows links, each folder once.
func List(ctx context.Context, root string) ([]File, error) {
	var files []File
	seen := map[string]bool{}
	var walk func(dir string, depth int) error
	walk = func(dir string, depth int) error {
		target, err := filepath.EvalSymlinks(dir)
		if err != nil || seen[target] {
			return err
		}
		seen[target] = true
		if depth > maxDepth || len(files) > maxFiles {
			return fmt.Errorf("%s is past the limit of %d files or %d nested folders; open a part of it", root, maxFiles, maxDepth)
		}
		own, folders, err := Children(dir)
		files, err = append(files, own...), cmp.Or(ctx.Err(), err)
		for i := 0; i < len(folders) && err == nil; i++ {
			err = walk(folders[i], depth+1)
		}
		return err
	}
	err := walk(root, 0)
	return files, err
}

// Children returns the files and folders directly in a folder, but for hidden ones.
func Children(dir string) (files []File, folders []string, err error) {
	children, err := os.ReadDir(dir)
	for _, child := range children {
		path, mode := filepath.Join(dir, child.Name()), child.Type()
		if mode&fs.ModeSymlink != 0 {
			mode = 0 // a broken link counts as a file, which its reader then reports
			if info, err := os.Stat(path); err == nil {
				mode = info.Mode()
			}
		}
		switch {
		case hidden(child.Name()):
		case mode.IsRegular():
			files = append(files, OnDisk(path))
		case mode.IsDir():
			folders = append(folders, path)
		}
	}
	return files, folders, err
}
