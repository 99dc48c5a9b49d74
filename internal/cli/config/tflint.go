package config

import (
	"bytes"
	"path/filepath"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tagfix/tagfix/analyze"
	"github.com/tagfix/tagfix/internal/filename"
	"github.com/tagfix/tagfix/internal/textfile"
)

const (
	tflintFileName   = ".tflint.hcl"
	tflintRuleSuffix = "_resource_missing_tags"
)

// FindTFLint returns the nearest .tflint.hcl from dir up to root, or "".
func FindTFLint(dir, root string) string {
	found := filename.Nearest(dir, func(dir string) bool { return dir == root || holds(dir, tflintFileName) })
	if !holds(found, tflintFileName) {
		return ""
	}
	return filepath.Join(found, tflintFileName)
}

// LoadTFLint returns the keys that a tflint config's enabled
// *_resource_missing_tags rules require. The rest of the file is tflint's to judge.
func LoadTFLint(path string) ([]analyze.Requirement, error) {
	src, err := read(path)
	if err != nil {
		return nil, err
	}
	// A file with no such rule must not stop tagfix, even if it is broken.
	// Zero bytes must not hide a rule, which would then go unchecked without a word.
	text, err := textfile.Decode(src)
	if err == nil && !bytes.Contains(bytes.ReplaceAll(text, []byte{0}, nil), []byte(tflintRuleSuffix)) {
		return nil, nil
	}
	d, body, err := parse(path, src)
	if err != nil {
		return nil, err
	}
	var required []analyze.Requirement
	for _, b := range body.Blocks {
		if b.Type != "rule" || len(b.Labels) != 1 {
			continue
		}
		provider, ok := strings.CutSuffix(b.Labels[0], tflintRuleSuffix)
		enabled := b.Body.Attributes["enabled"]
		if !ok || enabled == nil || !d.flag(enabled) {
			continue
		}
		keys := d.optionalList(b, "tags")
		except := d.optionalList(b, "exclude")
		for _, key := range keys {
			required = append(required, analyze.Requirement{
				Key: key, Types: []string{provider + "_*"}, Except: except, TFLintRule: b.Labels[0],
			})
		}
	}
	if err := d.err(); err != nil {
		return nil, err
	}
	return required, nil
}

func (d *decoder) optionalList(b *hclsyntax.Block, name string) []string {
	if a := b.Body.Attributes[name]; a != nil {
		return d.list(a)
	}
	return nil
}
