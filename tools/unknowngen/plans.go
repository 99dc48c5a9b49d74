package unknowngen

import (
	"slices"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tagfix/tagfix/tools/tofu"
)

// askPlans fills in the outcomes of the aws provider's types.
func askPlans(dir tofu.Dir, schemas map[string]*tfjson.Schema, types []*argument) error {
	planner, err := newPlanner(dir, schemas)
	if err != nil {
		return err
	}
	var probes []*probe
	for _, t := range types {
		probes = append(probes, probesOf(t)...)
	}
	if err := planner.ask(probes); err != nil {
		return err
	}
	for _, p := range probes {
		p.learn()
	}

	// A flag can make another argument replace, as user_data_replace_on_change does.
	probes = nil
	for _, t := range types {
		if p := flaggedProbe(t); p != nil {
			probes = append(probes, p)
		}
	}
	if err := planner.ask(probes); err != nil {
		return err
	}
	for _, p := range probes {
		p.doubtBlamed()
	}
	for _, t := range types {
		t.doubtMixedBlocks()
	}
	return nil
}

// probesOf returns a probe for each top-level argument, and one more for each level within a block.
func probesOf(t *argument) (probes []*probe) {
	for _, subject := range t.within {
		// The provider plans an unknown region as its own, though another one replaces the resource.
		if subject.name == "region" {
			continue
		}
		levels := 0
		for _, a := range subject.all() {
			levels = max(levels, a.depth)
		}
		for depth := 1; depth <= levels; depth++ {
			probes = append(probes, &probe{resource: t, subjects: []*argument{subject}, depth: depth})
		}
	}
	return probes
}

// flaggedProbe turns a type's flags on, and asks again about all that was updated in place.
func flaggedProbe(t *argument) *probe {
	p := &probe{resource: t, depth: 1, flags: true}
	hasFlags := false
	for _, a := range t.within {
		if a.isFlag() {
			hasFlags = true
		} else if a.outcome == inPlace {
			p.subjects = append(p.subjects, a)
		}
	}
	if !hasFlags || p.subjects == nil {
		return nil
	}
	return p
}

// learn sets the outcomes at the probe's depth. Those above it are already set.
func (p *probe) learn() {
	subject := p.subjects[0]
	// The made-up state may be to blame for that, or the subject by way of another argument.
	blamesAnother := slices.ContainsFunc(p.replaced, func(path string) bool { return !isWithin(path, subject.path) })
	for _, a := range subject.all() {
		if !p.changes || a.depth != p.depth {
			continue
		}
		// A plan names no path within a set. An unknown makes a new element of it, whichever argument it is in.
		blamed := slices.ContainsFunc(p.replaced, func(path string) bool { return isWithin(path, a.path) || isWithin(a.path, path) })
		isNeverPlanned := a.attribute != nil && a.attribute.WriteOnly
		if blamed {
			a.outcome = replaces
		} else if !blamesAnother && !isNeverPlanned {
			a.outcome = inPlace
		}
	}
}

func (p *probe) doubtBlamed() {
	for _, subject := range p.subjects {
		if slices.ContainsFunc(p.replaced, func(path string) bool { return isWithin(path, subject.path) }) {
			subject.doubt()
		}
	}
}
