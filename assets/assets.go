// Package assets holds the files that are built into the program.
package assets

import (
	"embed"
	"io/fs"
)

// Icon is the program's icon, as a PNG file.
//
//go:embed icon.png
var Icon []byte

//go:embed models/*.onnx
var files embed.FS

// Models returns the folder of the networks that come with Bilat.
func Models() fs.FS {
	models, _ := fs.Sub(files, "models") // fails only for a malformed name
	return models
}
