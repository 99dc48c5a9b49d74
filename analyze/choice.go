package analyze

import (
	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/tags/reach"
	"github.com/tagfix/tagfix/internal/tags/settings"
)

// A Choice is the source that "auto" or "default_tags" chose for an entry module, or for one of its clouds.
type Choice struct {
	Module string // the module's directory, relative to the project's root
	Source string // such as "local.tags" or "default_tags"
	Reason string
}

func choices(r *reach.Reach) (all []Choice) {
	for _, m := range r.Table.Modules {
		for f := range catalog.Families {
			isNamedEntry := m.Selected && m.Entry() && !m.Broken()
			if !isNamedEntry || !r.Table.TagsBelow(m, f) || !r.Source(m, f).Follows {
				continue
			}
			s := r.Source(m, f)
			all = append(all, choiceFor(s, ""))
			for _, choice := range s.Choices {
				all = append(all, choiceFor(s, choice.Cloud))
			}
		}
	}
	return ordered.Distinct(all)
}

func choiceFor(s *reach.Source, cloud catalog.Cloud) Choice {
	choice := s.ChoiceFor(cloud)
	switch {
	case !s.Follows:
		return Choice{}
	case choice.Provider != nil:
		return Choice{s.Module.Name, settings.Defaults, choice.Why}
	case choice.Text != "":
		return Choice{s.Module.Name, choice.Text, choice.Why}
	}
	return Choice{s.Module.Name, s.Text, "no other shared map comes before it"}
}
