package unknowngen

import (
	"go/ast"
	"regexp"
	"slices"
	"strings"
)

// conditions gathers the arguments that a type's code may replace it for while it plans, whatever the schema says.
type conditions struct {
	named    []string // given to ForceNew as literals
	computed bool     // ForceNew is also given a key that is worked out
	strings  []string // every string in the code that customizes the plan
	seen     map[visit]bool
}

type visit struct {
	*declaration
	planning bool
}

var (
	forcesNew = regexp.MustCompile(`^ForceNew(If|IfChange)?$`)
	// An index, or the verb that formats one.
	indexStep = regexp.MustCompile(`\.(\d+|#|%\w?)`)
)

// gather reads some code and all that it refers to. Planning is true within a CustomizeDiff.
func (c *conditions) gather(f *file, receiver string, code ast.Node, planning bool) {
	ast.Inspect(code, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.KeyValueExpr:
			if lastName(node.Key) == "CustomizeDiff" && !planning {
				c.gather(f, receiver, node.Value, true)
			}
		case *ast.AssignStmt:
			if lastName(node.Lhs[0]) == "CustomizeDiff" && !planning {
				c.gather(f, receiver, node.Rhs[0], true)
			}
		case *ast.BasicLit:
			if planning {
				c.strings = append(c.strings, pathIn(node))
			}
		case *ast.CallExpr:
			if forcesNew.MatchString(lastName(node.Fun)) && len(node.Args) > 0 {
				key := pathIn(node.Args[0])
				c.named = append(c.named, key)
				c.computed = c.computed || key == ""
			}
		case *ast.Ident, *ast.SelectorExpr:
			isTheHelperItself := forcesNew.MatchString(lastName(node.(ast.Expr)))
			if !isTheHelperItself {
				c.follow(f.find(node.(ast.Expr), receiver), planning)
			}
		}
		return true
	})
}

func (c *conditions) follow(d *declaration, planning bool) {
	if d == nil || c.seen[visit{d, planning}] {
		return
	}
	c.seen[visit{d, planning}] = true
	if d.function == nil {
		c.gather(d.file, "", d.value, planning)
	} else if d.function.Body != nil {
		c.gather(d.file, receiverOf(d.function), d.function.Body, planning)
	}
}

func pathIn(literal ast.Node) string {
	path := indexStep.ReplaceAllString(text(literal), "")
	return strings.Trim(strings.TrimPrefix(path, "%s"), ".")
}

// mayReplace errs towards yes: a key that is worked out may end in any string of the code.
func (c *conditions) mayReplace(path string) bool {
	endsPath := func(s string) bool { return strings.HasSuffix("."+path, "."+s) }
	return slices.Contains(c.named, path) || c.computed && slices.ContainsFunc(c.strings, endsPath)
}
