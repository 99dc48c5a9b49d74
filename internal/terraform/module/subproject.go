package module

import (
	"path/filepath"
	"slices"
	"strings"
)

// markCalledBySubprojects finds the modules that nested projects call. It searches their text, since they are not loaded.
func (l *loader) markCalledBySubprojects() {
	for dirs := slices.Clone(l.subprojects); len(dirs) > 0; dirs = dirs[1:] {
		entries, _ := l.FS.ReadDir(dirs[0]) // the nested project's own run reports what cannot be read
		for _, e := range entries {
			name := filepath.Join(dirs[0], e.Name())
			if e.IsDir() && !strings.HasPrefix(e.Name(), ".") && e.Name() != "node_modules" {
				dirs = append(dirs, name)
			} else if isConfiguration(e.Name()) {
				src, _ := l.FS.ReadFile(name)
				for _, source := range guessSources(src) {
					if m := l.modules[l.resolve(filepath.Join(dirs[0], source))]; m != nil {
						m.calledBySubproject = true
					}
				}
			}
		}
	}
}
