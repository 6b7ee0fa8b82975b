package ui

import (
	"image/color"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"
)

// readingRoom is dark and quiet whatever the desktop's theme, as images are read in dim light.
type readingRoom struct{}

func (readingRoom) Color(name fyne.ThemeColorName, _ fyne.ThemeVariant) color.Color {
	switch name {
	case theme.ColorNameBackground:
		return color.NRGBA{0x15, 0x18, 0x1d, 0xff}
	case theme.ColorNameOverlayBackground, theme.ColorNameMenuBackground:
		return color.NRGBA{0x20, 0x24, 0x2c, 0xff}
	case theme.ColorNameButton, theme.ColorNameInputBackground:
		return color.NRGBA{0x2a, 0x2f, 0x39, 0xff}
	case theme.ColorNameForeground, theme.ColorNameForegroundOnPrimary:
		return color.NRGBA{0xdc, 0xe0, 0xe6, 0xff}
	case theme.ColorNameDisabled: // also the colour of secondary text, so it must be readable
		return color.NRGBA{0x93, 0x9c, 0xaa, 0xff}
	case theme.ColorNamePrimary:
		return color.NRGBA{0x37, 0x78, 0xb2, 0xff}
	case theme.ColorNameSelection:
		return color.NRGBA{0x2d, 0x62, 0x90, 0x70}
	case theme.ColorNameSeparator:
		return color.NRGBA{0x3a, 0x40, 0x4c, 0xff}
	case theme.ColorNameWarning:
		return color.NRGBA{0xe0, 0xb8, 0x62, 0xff}
	}
	return theme.DefaultTheme().Color(name, theme.VariantDark)
}

func (readingRoom) Size(name fyne.ThemeSizeName) float32 {
	switch name {
	case theme.SizeNameText:
		return 13
	case theme.SizeNameCaptionText:
		return 11.5
	case theme.SizeNameInnerPadding:
		return 6
	case theme.SizeNamePadding:
		return 3
	}
	return theme.DefaultTheme().Size(name)
}

func (readingRoom) Font(style fyne.TextStyle) fyne.Resource { return theme.DefaultTheme().Font(style) }

func (readingRoom) Icon(name fyne.ThemeIconName) fyne.Resource {
	return theme.DefaultTheme().Icon(name)
}
