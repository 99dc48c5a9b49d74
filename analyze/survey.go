package analyze

import (
	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/tags/reach"
	"github.com/tagfix/tagfix/internal/tags/settings"
	"github.com/tagfix/tagfix/internal/tags/survey"
)

// Conventions are the habits that a project already has.
type Conventions struct {
	Sources, LabelSources []string // in order of preference
	Resources             int      // taggable resources
	Following             int      // those that Sources[0] already reaches
	IgnoredKeys           []string // keys in ignore_changes, and in policies defined in the project
	CommonKeys            []string // keys that nearly all resources carry
	Errors                []FileError

	// Found says how many resources "auto" finds each source to reach, tags and labels together.
	Found map[string]int
	// Demonstrations are the directories of examples and tests, if the project is a published module.
	Demonstrations []string
}

// Survey finds the conventions of the paths in o, from which a configuration can be written.
func Survey(o Options) (Conventions, error) {
	o.Sources = []string{settings.Auto}
	o.LabelSources = nil
	surveys, errors, err := onEachGroup(o, func(before *reach.Reach) survey.Survey {
		s := survey.CountSources(before)
		s.CountKeys(before.Table)
		s.FindDemonstrations(before.Table)
		return s
	})
	if err != nil {
		return Conventions{}, err
	}
	var all survey.Survey
	for _, s := range surveys {
		all.Add(s)
	}
	sources := all.Sources(catalog.Tags)
	found := map[string]int{}
	for _, counts := range all.Following {
		for name, n := range counts {
			found[name] += n
		}
	}
	return Conventions{
		Sources: sources, LabelSources: all.Sources(catalog.Labels),
		Resources: all.Resources[catalog.Tags] + all.Resources[catalog.Labels], Following: all.Following[catalog.Tags][sources[0]],
		IgnoredKeys: all.IgnoredKeys(), CommonKeys: all.CommonKeys(), Errors: errors,
		Found: found, Demonstrations: all.Demonstrations(),
	}, nil
}
