package main

import "image"

// warmPixels counts the heatmap's reds and yellows in each half of an area.
func warmPixels(picture image.Image, area image.Rectangle) (left, right int) {
	for y := area.Min.Y; y < area.Max.Y; y++ {
		for x := area.Min.X; x < area.Max.X; x++ {
			if r, g, b, _ := picture.At(x, y).RGBA(); r < b+0x3000 || r < g+0x1800 {
				continue
			}
			if x < (area.Min.X+area.Max.X)/2 {
				left++
			} else {
				right++
			}
		}
	}
	return left, right
}
