package terragrunt

import (
	"path/filepath"

	"github.com/tagfix/tagfix/internal/filename"
	"github.com/tagfix/tagfix/internal/terraform/module"
)

// functions are Terragrunt's own, in one file of a unit.
type functions struct {
	unit       *unit
	config     *module.Config
	dir        string // what get_terragrunt_dir gives: the unit's, unless the file is read by read_terragrunt_config
	repository string
}

// Read is for [module.Functions].
func (f functions) Read(name string) (*module.Config, bool) {
	u := f.unit
	name = filename.From(f.dir, name)
	if inside := filepath.Join(name, UnitFile); u.isFile(inside) {
		name = inside
	}
	for _, c := range u.Configs {
		if c.At == name && c.Includer == nil {
			return c, true
		}
	}
	if u.done || !u.isFile(name) {
		return nil, u.isFile(name)
	}
	return u.read(&module.Config{At: name}), true
}

// Beside is for [module.Functions].
func (f functions) Beside(name string) string {
	return f.unit.original(filename.From(filepath.Dir(f.config.At), name))
}

// Call returns the result of one of Terragrunt's functions of paths, or of get_env for a variable that is set.
func (f functions) Call(name string, args []string) (result string, known bool) {
	switch name {
	case "get_terragrunt_dir":
		return filepath.ToSlash(f.dir), true
	case "get_original_terragrunt_dir":
		return filepath.ToSlash(f.unit.Dir), true
	case "get_parent_terragrunt_dir":
		return filepath.ToSlash(f.parentDir(args)), true
	case "path_relative_to_include":
		return filename.Relative(f.parentDir(args), f.dir), true
	case "path_relative_from_include":
		return filename.Relative(f.dir, f.parentDir(args)), true
	case "get_repo_root":
		return filepath.ToSlash(f.repository), true
	case "get_path_from_repo_root":
		return filename.Relative(f.repository, f.dir), true
	case "get_path_to_repo_root":
		return filename.Relative(f.dir, f.repository), true
	case "find_in_parent_folders":
		return f.findInParents(args)
	case "abspath":
		if len(args) == 1 && filepath.IsAbs(args[0]) {
			return filepath.ToSlash(filepath.Clean(args[0])), true
		}
	case "get_env":
		// Its default is no more than a guess at how Terragrunt is run, so it is not used.
		if len(args) > 0 {
			return f.unit.files.Getenv(args[0])
		}
	}
	return "", false
}

// parentDir returns the directory of the included file that a function is about. In an included file, that is its own.
func (f functions) parentDir(args []string) string {
	for _, include := range f.config.Includes {
		if len(args) == 0 || args[0] == include.Name {
			return filepath.Dir(include.Config.At)
		}
	}
	return filepath.Dir(f.config.At)
}

func (f functions) findInParents(args []string) (string, bool) {
	name := UnitFile
	if len(args) > 0 && args[0] != "" {
		name = args[0]
	}
	for dir := f.dir; dir != filepath.Dir(dir); {
		dir = filepath.Dir(dir)
		if _, err := f.unit.files.FS.Stat(f.unit.original(filepath.Join(dir, name))); err == nil {
			return filepath.ToSlash(filepath.Join(dir, name)), true
		}
	}

	// The second argument is a fallback.
	if len(args) > 1 {
		return args[1], true
	}
	return "", false
}
