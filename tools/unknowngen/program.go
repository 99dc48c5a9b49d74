package unknowngen

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path"
	"path/filepath"
	"strconv"
	"strings"
)

// A program is a provider's Go code, parsed but not type-checked, so that it needs none of its dependencies.
type program struct {
	files    []*file
	packages map[string]map[string]*declaration // by directory, then by name; a method is RECEIVER.NAME
}

type file struct {
	*ast.File
	program *program
	dir     string
}

// A declaration is a function, or the value of a variable or constant.
type declaration struct {
	file     *file
	function *ast.FuncDecl
	value    ast.Expr
}

func parseProgram(root string) (*program, error) {
	p := &program{packages: map[string]map[string]*declaration{}}
	positions := token.NewFileSet()
	err := filepath.WalkDir(root, func(name string, _ fs.DirEntry, err error) error {
		dir := filepath.ToSlash(strings.TrimPrefix(filepath.Dir(name), filepath.Clean(root)))
		isForeign := strings.HasPrefix(dir, "/vendor/") && !strings.Contains(dir, "/go-azure-helpers/")
		if err != nil || isForeign || !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") {
			return err
		}
		parsed, err := parser.ParseFile(positions, name, nil, parser.SkipObjectResolution)
		if err == nil {
			p.add(&file{parsed, p, dir})
		}
		return err
	})
	return p, err
}

func (p *program) add(f *file) {
	p.files = append(p.files, f)
	if p.packages[f.dir] == nil {
		p.packages[f.dir] = map[string]*declaration{}
	}
	names := p.packages[f.dir]
	for _, d := range f.Decls {
		switch d := d.(type) {
		case *ast.FuncDecl:
			name := strings.TrimPrefix(receiverOf(d)+"."+d.Name.Name, ".")
			names[name] = &declaration{file: f, function: d}
		case *ast.GenDecl:
			for _, spec := range d.Specs {
				if spec, isValue := spec.(*ast.ValueSpec); isValue && len(spec.Values) == 1 {
					names[spec.Names[0].Name] = &declaration{file: f, value: spec.Values[0]}
				}
			}
		}
	}
}

// find returns what a name refers to, or nil. A call on a value is taken for a method of the receiver.
func (f *file) find(e ast.Expr, receiver string) *declaration {
	own := f.program.packages[f.dir]
	switch e := e.(type) {
	case *ast.Ident:
		return own[e.Name]
	case *ast.SelectorExpr:
		owner, isName := e.X.(*ast.Ident)
		if !isName {
			return nil
		}
		if imported := f.imported(owner.Name); imported != nil {
			return imported[e.Sel.Name]
		}
		return own[receiver+"."+e.Sel.Name]
	}
	return nil
}

func (f *file) imported(name string) map[string]*declaration {
	for _, spec := range f.Imports {
		importPath := text(spec.Path)
		isNamed := spec.Name != nil && spec.Name.Name == name || spec.Name == nil && path.Base(importPath) == name
		if !isNamed {
			continue
		}
		if vendored := f.program.packages["/vendor/"+importPath]; vendored != nil {
			return vendored
		}
		// The first three steps name the repository.
		steps := strings.Split(importPath, "/")
		return f.program.packages["/"+path.Join(steps[min(3, len(steps)):]...)]
	}
	return nil
}

func receiverOf(function *ast.FuncDecl) string {
	if function == nil || function.Recv == nil {
		return ""
	}
	return lastName(function.Recv.List[0].Type)
}

// lastName returns B for B, a.B and *B.
func lastName(e ast.Expr) string {
	switch e := e.(type) {
	case *ast.Ident:
		return e.Name
	case *ast.SelectorExpr:
		return e.Sel.Name
	case *ast.StarExpr:
		return lastName(e.X)
	}
	return ""
}

// text returns the value of a string literal, or "".
func text(node ast.Node) string {
	literal, isLiteral := node.(*ast.BasicLit)
	if !isLiteral {
		return ""
	}
	value, _ := strconv.Unquote(literal.Value) // a number has none
	return value
}

// fieldsOf returns the named fields of a struct literal.
func fieldsOf(literal *ast.CompositeLit) map[string]ast.Expr {
	fields := map[string]ast.Expr{}
	for _, element := range literal.Elts {
		if pair, isPair := element.(*ast.KeyValueExpr); isPair {
			fields[lastName(pair.Key)] = pair.Value
		}
	}
	return fields
}
