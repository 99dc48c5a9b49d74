package settings

import "github.com/tagfix/tagfix/internal/formats/cfn"

// ReadStacks reads the templates of CloudFormation stacks, and what the AWS CLI printed about them.
func (s *Settings) ReadStacks(names []string) (err error) {
	if len(names) == 0 {
		return nil
	}
	docs := make([]cfn.Document, len(names))
	for i, name := range names {
		docs[i].Name = name
		docs[i].Text, err = s.Read(name)
		if err != nil {
			return err
		}
	}
	s.Stacks, err = cfn.Read(docs)
	return err
}
