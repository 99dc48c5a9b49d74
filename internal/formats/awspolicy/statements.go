package awspolicy

import (
	"errors"
	"regexp"
	"strings"

	"github.com/tagfix/tagfix/internal/formats/policyfile"
	"github.com/tagfix/tagfix/internal/ordered"
	"github.com/tagfix/tagfix/internal/shell"
)

var requestTag = regexp.MustCompile(`"(?i:aws:RequestTag)/([^"\\]+)"`)

// refuseStatements answers a service control policy. It judges API calls, by who makes them too, and code does not show those.
func (s *Set) refuseStatements(doc policyfile.Document, data []byte) error {
	const mostShown = 10
	var flags []string
	for _, match := range requestTag.FindAllSubmatch(data, -1) {
		flags = append(flags, "--require "+shell.Word(string(match[1])))
	}
	message := "is a service control policy or another IAM policy, which tagfix does not read; it reads a tag policy " +
		"(`aws organizations describe-effective-policy --policy-type TAG_POLICY`) or the required-tags Config rule"
	flags = ordered.Distinct(flags)
	if len(flags) > 0 {
		message += ". If this one demands the keys that it names, use " + strings.Join(flags[:min(len(flags), mostShown)], " ")
	}
	switch {
	case !doc.Found:
		return errors.New(message)
	case len(flags) == 0:
		return policyfile.ErrOther
	}
	s.found.drop(doc.Name, "this %s", message)
	return nil
}
