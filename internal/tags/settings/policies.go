package settings

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tagfix/tagfix/internal/catalog"
	"github.com/tagfix/tagfix/internal/filename"
	"github.com/tagfix/tagfix/internal/formats/awspolicy"
	"github.com/tagfix/tagfix/internal/formats/azpolicy"
	"github.com/tagfix/tagfix/internal/formats/policyfile"
	"github.com/tagfix/tagfix/internal/formats/require"
)

// ReadPolicies adds the keys that the policies in some files and directories manage or require.
func (s *Settings) ReadPolicies(names []string) error {
	place, err := azpolicy.NewPlace(s.PolicyScopes)
	if err != nil || len(names) == 0 {
		return err
	}
	p := policies{azure: azpolicy.Set{Place: place, Audit: s.PolicyAudit}}
	var errs []error
	for _, name := range names {
		errs = append(errs, s.readPolicy(&p, name))
	}
	if err := errors.Join(errs...); err != nil {
		return err
	}
	aws := p.aws.Keys()
	azure := p.azure.Keys()
	s.Require = append(s.Require, aws.Rules...)
	s.Notices = slices.Concat(s.Notices, aws.Notes, azure.Notes)
	s.DroppedRules = slices.Concat(aws.Dropped, azure.Dropped)
	if len(aws.Rules)+len(azure.Managed)+len(azure.Required)+len(s.DroppedRules) == 0 {
		s.Notices = append(s.Notices, strings.Join(names, ", ")+": no policy here sets or requires a tag")
	}
	return s.addAzureKeys(azure)
}

type policies struct {
	aws   awspolicy.Set
	azure azpolicy.Set
}

// add tells the clouds apart by shape.
func (p *policies) add(doc policyfile.Document) error {
	err := p.aws.Add(doc)
	switch {
	case errors.Is(err, policyfile.ErrOther):
		return p.azure.Add(doc)
	case err != nil:
		return fmt.Errorf("%s: %w", doc.Name, err)
	}
	return nil
}

// readPolicy reads a file, or the files in a directory, where it passes over other JSON.
func (s *Settings) readPolicy(p *policies, name string) error {
	read := func(doc policyfile.Document) (err error) {
		doc.JSON, err = s.Read(doc.Name)
		if err != nil {
			return err
		}
		return p.add(doc)
	}
	if info, err := os.Stat(filename.From(s.Dir, name)); err != nil || !info.IsDir() {
		return read(policyfile.Document{Name: name})
	}
	files, err := policyfile.List(os.DirFS(filename.From(s.Dir, name)))
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	var errs []error
	for _, file := range files {
		err := read(policyfile.Document{Name: filepath.ToSlash(filepath.Join(name, file)), Found: true})
		if !errors.Is(err, policyfile.ErrOther) {
			errs = append(errs, err)
		}
	}
	if len(errs) == 0 {
		return fmt.Errorf("%s: holds no .json file with an Azure policy, an AWS tag policy or a Config rule; name one that does", name)
	}
	return errors.Join(errs...)
}

func (s *Settings) addAzureKeys(keys azpolicy.Keys) error {
	for _, m := range keys.Managed {
		s.IgnoreKeys = append(s.IgnoreKeys, IgnoreKey{
			Key: m.Key, Clouds: []catalog.Cloud{catalog.Azure}, Types: m.Only, Except: m.Except, UnlessSet: m.Fills,
		})
	}
	for _, q := range keys.Required {
		rule := require.Rule{Key: q.Key, Optional: q.Optional, OneOf: q.OneOf, Types: q.Only, Except: q.Except, FoldValues: true}
		if q.Only == nil {
			rule.Types = []string{"azurerm_*"}
		}

		// A rule has either values or a pattern, so the values join the patterns.
		if alternatives := slices.Clone(q.Patterns); len(alternatives) > 0 {
			for _, value := range q.OneOf {
				alternatives = append(alternatives, "(?i:^"+regexp.QuoteMeta(value)+"$)")
			}
			pattern, err := regexp.Compile(strings.Join(alternatives, "|"))
			if err != nil {
				return fmt.Errorf("the policies allow too many values for tag %q; pass fewer policies", q.Key)
			}
			rule.OneOf = nil
			rule.Pattern = pattern
		}
		s.Require = append(s.Require, rule)
	}
	return nil
}
