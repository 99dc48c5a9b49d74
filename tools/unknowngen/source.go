package unknowngen

import (
	"errors"
	"go/ast"
	"slices"

	tfjson "github.com/hashicorp/terraform-json"
)

// A definition is the code of a type that is written with the plugin SDK. Types of the newer framework are not read.
type definition struct {
	file     *file
	receiver string   // the Go type, where methods describe it
	schema   ast.Expr // gives the resource, or the map of its arguments
}

// readSource fills in outcomes from ForceNew. The schema says which arguments exist, so one that the source does not show stays not known.
func readSource(root string, types []*argument) error {
	p, err := parseProgram(root)
	if err != nil {
		return err
	}
	definitions := map[string]definition{}
	for _, f := range p.files {
		f.addDefinitions(definitions)
	}
	found := false
	for _, t := range types {
		if d, defined := definitions[t.name]; defined {
			d.describe(t)
			found = true
		}
	}
	if !found {
		return errors.New(root + ": found no resource types; has its layout changed?")
	}
	return nil
}

func (f *file) addDefinitions(definitions map[string]definition) {
	own := f.program.packages[f.dir]
	names := &scope{file: f}
	var function *ast.FuncDecl
	ast.Inspect(f.File, func(node ast.Node) bool {
		inList := function != nil && function.Name.Name == "SupportedResources"
		switch node := node.(type) {
		case *ast.FuncDecl:
			function = node
		case *ast.CompositeLit: // google registers each type beside its code
			fields := fieldsOf(node)
			if kind := lastName(fields["Type"]); kind == "SchemaTypeResource" || kind == "SchemaTypeIAMResource" {
				definitions[text(fields["Name"])] = definition{file: f, schema: fields["Schema"]}
			}
		case *ast.KeyValueExpr: // azurerm lists its older types by service
			if inList {
				definitions[text(node.Key)] = definition{file: f, schema: node.Value}
			}
		case *ast.AssignStmt:
			if entry, isEntry := node.Lhs[0].(*ast.IndexExpr); isEntry && inList {
				definitions[text(entry.Index)] = definition{file: f, schema: node.Rhs[0]}
			}
		case *ast.ReturnStmt: // its newer ones name themselves, as do data sources, which cannot be deleted
			receiver := receiverOf(function)
			if own[receiver+".Delete"] != nil && function.Name.Name == "ResourceType" {
				method := &ast.SelectorExpr{X: ast.NewIdent(receiver), Sel: ast.NewIdent("Arguments")}
				definitions[names.key(node.Results[0])] = definition{f, receiver, method}
			}
		}
		return true
	})
}

func (d definition) describe(t *argument) {
	s := (&scope{file: d.file, receiver: d.receiver}).eval(d.schema)
	if s == nil {
		return
	}
	c := &conditions{seen: map[visit]bool{}}
	c.gather(d.file, d.receiver, d.schema, false)
	c.follow(d.file.program.packages[d.file.dir][d.receiver+".CustomizeDiff"], true)

	t.takeShape(s)
	for _, a := range t.all()[1:] {
		if c.mayReplace(a.path) {
			a.doubt()
		}
	}
	for _, a := range t.all()[1:] {
		a.doubtIfMixed()
	}
}

func (a *argument) takeShape(s *shape) {
	for _, inner := range a.within {
		own := s.within[inner.name]
		if own == nil {
			continue
		}
		inner.outcome = own.outcome
		inner.takeShape(own)

		// google copies labels and annotations to a computed argument, and puts ForceNew on that.
		copied := s.within["effective_"+inner.name]
		if copied != nil && copied.outcome == replaces {
			inner.outcome = replaces
		}
		isHiddenBlock := inner.within == nil && own.outcome == inPlace
		if isHiddenBlock && !own.isAllInPlace() {
			inner.outcome = notKnown
		}
	}
}

func (s *shape) isAllInPlace() bool {
	if s == nil || s.outcome != inPlace {
		return false
	}
	for _, inner := range s.within {
		if !inner.isAllInPlace() {
			return false
		}
	}
	return true
}

// doubtIfMixed withdraws "in place" from a block with anything in doubt.
// In a set that goes for its contents too, since a change to one argument makes a new element.
func (a *argument) doubtIfMixed() {
	isMixed := slices.ContainsFunc(a.all(), func(inner *argument) bool { return inner.outcome != inPlace })
	if isMixed && a.nesting == tfjson.SchemaNestingModeSet {
		a.doubt()
	} else if isMixed && a.outcome == inPlace {
		a.outcome = notKnown
	}
}
