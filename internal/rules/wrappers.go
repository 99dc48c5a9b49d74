package rules

import (
	"github.com/tagfix/tagfix/internal/fix/guard"
	"github.com/tagfix/tagfix/internal/tags/diag"
	"github.com/tagfix/tagfix/internal/tags/table"
	"github.com/tagfix/tagfix/internal/tags/written"
	"github.com/tagfix/tagfix/internal/terraform/flow"
	"github.com/tagfix/tagfix/internal/terraform/module"
	"github.com/tagfix/tagfix/internal/terraform/syntax"
)

// wrapperBlocker returns why a tag must stay as it is for the sake of Terragrunt, Atmos or Terraform Stacks, or nil.
func (p *Pass) wrapperBlocker(tag *writtenTag, keys guard.Keys) *diag.Blocker {
	if a := written.TerragruntRead(p.Table, tag.Tag); a != nil {
		line, _ := a.File.Position(a.Start)
		return diag.HeldBack.Blocks("%q may be read in %s:%d; change both by hand", tag.Key, a.File.Path, line)
	}

	// Where a unit's variables are set out of sight, the check cannot see its outputs change.
	m := tag.Place.Module
	for _, u := range tag.uses {
		isHidden := u.Kind == table.AsOutput && u.Module.Unit != nil && u.Module.Unit.VarsElsewhere
		if !isHidden || p.Settings.ReaderOfOutput == nil {
			continue
		}
		path := flow.PathOf(u.Owner().Ref.Name) + flow.PathOf(u.At.Steps()...) + flow.PathOf(tag.Key)
		if where := p.Settings.ReaderOfOutput(u.Module, path); where != "" {
			return diag.HeldBack.Blocks("it may be read from an output of %s, %s; change both by hand", u.Module.Path, where)
		}
	}

	// A variable's default is not what a wrapper runs.
	top := syntax.Top(tag.Place.Attr)
	if m.Wrapper != nil && top != nil && top.Type == "variable" {
		return diag.ReadOnly(m.Wrapper)
	}
	if isRename := keys.Added != nil && len(keys.Removed) > 0; !isRename {
		return nil
	}

	// Inputs that are not seen keep the old key. So it stays where the code reads it from them, or merges it with them.
	inCode := top != nil && m.ConfigOf(top.File) == nil
	for _, u := range tag.uses {
		unseen := p.unseenRunner(u.Module)
		if unseen == nil {
			continue
		}
		reads := u.Kind == table.OneKey && u.Key == tag.Key && holdsVariable(p.Table.Flow.Expand(u.Module, u.Via))
		merges := inCode && u.Target != nil && holdsVariable(u.Target.Origins(p.Table.Flow))
		if reads || merges {
			return &diag.Blocker{Rule: diag.HeldBack, ReadOnly: unseen}
		}
	}
	return nil
}

// unseenRunner returns what may run a module, or one above it, with inputs that tagfix does not see, or nil.
func (p *Pass) unseenRunner(m *module.Module) *module.ReadOnly {
	for _, in := range p.Table.Instances(m) {
		for ; in != nil; in = in.Parent {
			if in.Module.Unseen != nil {
				return in.Module.Unseen
			}
		}
	}
	return nil
}
