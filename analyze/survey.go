package analyze

import (
	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/reach"
	"github.com/tagfix/tagfix/internal/survey"
)

// Conventions are the habits that a project already has.
type Conventions struct {
	Sources, LabelSources []string // in order of preference
	Resources             int      // taggable resources
	Following             int      // those that Sources[0] already reaches
	IgnoredKeys           []string // keys in ignore_changes, and in policies defined in the project
	CommonKeys            []string // keys that nearly all resources carry
	Errors                []FileError
}

// Survey finds the conventions of the paths in o, from which a configuration can be written.
func Survey(o Options) (Conventions, error) {
	r, err := start(o)
	if err != nil {
		return Conventions{}, err
	}
	surveys, errors := eachGroup(r, func(before *reach.Reach) survey.Survey {
		s := survey.CountSources(before)
		s.CountKeys(before.Code)
		return s
	})
	var all survey.Survey
	for _, s := range surveys {
		all.Add(s)
	}
	sources := all.Sources(catalog.Tags)
	return Conventions{
		Sources: sources, LabelSources: all.Sources(catalog.Labels),
		Resources: all.Resources[catalog.Tags] + all.Resources[catalog.Labels], Following: all.Following[catalog.Tags][sources[0]],
		IgnoredKeys: all.IgnoredKeys(), CommonKeys: all.CommonKeys(), Errors: errors,
	}, nil
}
