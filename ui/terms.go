package ui

import (
	"strings"

	"bilat/review/birads"
	"bilat/study"
)

func classNames() []string {
	return []string{study.Normal.String(), study.Benign.String(), study.Malignant.String()}
}

func className(c *study.Class) string {
	if c == nil {
		return ""
	}
	return c.String()
}

func classNamed(name string) *study.Class {
	for class := range study.Malignant + 1 {
		if class.String() == name {
			return &class
		}
	}
	return nil
}

func categoryNames() (names []string) {
	for _, c := range birads.Categories() {
		names = append(names, c.Label())
	}
	return names
}

func categoryNamed(name string) birads.Category {
	code, _, _ := strings.Cut(name, ":")
	return birads.Category(code)
}
