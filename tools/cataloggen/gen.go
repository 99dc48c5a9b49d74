// Package cataloggen writes the catalog's generated tables. Package catalog says how to get its input.
package cataloggen

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/spf13/pflag"

	"github.com/tagfix/tagfix/internal/catalog/datafile"
)

// Run writes the tables that the command-line arguments ask for.
func Run(args []string) error {
	flags := pflag.NewFlagSet("catalog", pflag.ExitOnError)
	schemas := flags.String("schemas", "", "write types.txt from this directory of PROVIDER-VERSION.json schemas")
	azapi := flags.String("azapi", "", "write azapi.txt from this checkout of Azure/terraform-provider-azapi")
	clones := flags.String("sources", "", "write source-types.txt from this directory of providers' git clones")
	out := flags.String("out", "internal/catalog/data", "the directory to write to")
	_ = flags.Parse(args) // it exits on an error
	return run(*schemas, *azapi, *clones, *out)
}

func run(schemas, azapi, clones, out string) error {
	if schemas == "" && azapi == "" && clones == "" {
		return errors.New("give --schemas DIR, --azapi DIR or --sources DIR; see `go doc ./internal/catalog`")
	}
	fromSources := func(dir string) (string, error) {
		known, err := os.ReadFile(filepath.Join(out, "types.txt"))
		if err != nil {
			return "", err
		}
		return sourcesTable(dir, datafile.Table(known))
	}
	for _, job := range []struct {
		input, file string
		generate    func(dir string) (string, error)
	}{{schemas, "types.txt", typesTable}, {azapi, "azapi.txt", azapiTable}, {clones, "source-types.txt", fromSources}} {
		if job.input == "" {
			continue
		}
		text, err := job.generate(job.input)
		if err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(out, job.file), []byte(text), 0o644); err != nil {
			return err
		}
	}
	return nil
}
