package settings

import (
	"errors"
	"strings"

	"github.com/tagfix/tagfix/internal/filename"
	"github.com/tagfix/tagfix/internal/textfile"
)

// Read returns the text of a file that an option names. Errors name it as the user did.
func (s *Settings) Read(name string) ([]byte, error) {
	full := filename.From(s.Dir, name)
	data, err := textfile.Read(full)
	if err != nil {
		return nil, errors.New(strings.Replace(err.Error(), full, name, 1))
	}
	return data, nil
}

// ReadSchemas adds the types in provider schemas to the catalog.
func (s *Settings) ReadSchemas(names []string) error {
	for _, name := range names {
		data, err := s.Read(name)
		if err != nil {
			return err
		}
		if err := s.Catalog.AddSchema(name, data); err != nil {
			return err
		}
	}
	return nil
}
