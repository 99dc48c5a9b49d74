package module

import "strings"

// IsConfiguration reports whether Terraform reads a file of this name as part of a module.
func IsConfiguration(name string) bool {
	_, ext := Stem(name)
	return ext != "" && !strings.HasPrefix(name, ".")
}

// Stem splits a configuration file's name into its stem and one of .tf, .tofu, .tf.json and .tofu.json.
func Stem(name string) (base, ext string) {
	for _, ext := range []string{".tf", ".tofu", ".tf.json", ".tofu.json"} {
		if base, ok := strings.CutSuffix(name, ext); ok {
			return base, ext
		}
	}
	return name, ""
}

// HiddenBy returns the name of the .tofu file that would take the place of a .tf file, and "" for other files.
func HiddenBy(name string) string {
	base, ext := Stem(name)
	if rest, ok := strings.CutPrefix(ext, ".tf"); ok {
		return base + ".tofu" + rest
	}
	return ""
}

// IsOverride reports whether a file of this name amends the module's other files.
func IsOverride(name string) bool {
	base, _ := Stem(name)
	return base == "override" || strings.HasSuffix(base, "_override")
}

// IsVarFile reports whether a file of this name holds values of variables.
func IsVarFile(name string) bool {
	return strings.HasSuffix(name, ".tfvars") || strings.HasSuffix(name, ".tfvars.json")
}
