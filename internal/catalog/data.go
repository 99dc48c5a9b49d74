package catalog

import (
	_ "embed"

	"github.com/tagfix/tagfix/internal/catalog/datafile"
)

// Each file's header gives its format and where its facts come from.
var (
	//go:embed data/types.txt
	typesTable datafile.Table
	//go:embed data/source-types.txt
	sourceTypesTable datafile.Table
	//go:embed data/policy-types.txt
	policyTypesTable datafile.Table
	//go:embed data/config-types.txt
	configTypesTable datafile.Table
	//go:embed data/tags-since.txt
	tagsSinceTable datafile.Table
	//go:embed data/azapi.txt
	azapiTable datafile.Table
	//go:embed data/replaced.txt
	replacedTable datafile.Table
	//go:embed data/unsure.txt
	unsureTable datafile.Table
	//go:embed data/volatile.txt
	volatileTable datafile.Table
	//go:embed data/iso-fallback.txt
	isoFallbackTable datafile.Table
	//go:embed data/limits.txt
	limitsTable datafile.Table
	//go:embed data/followers.txt
	followersTable datafile.Table
	//go:embed data/tagless-providers.txt
	taglessProvidersTable datafile.Table
	//go:embed data/last-releases.txt
	lastReleasesTable datafile.Table
	//go:embed data/partitions.txt
	partitionsTable datafile.Table
	//go:embed data/unknowns.txt
	unknownsTable datafile.Table
	//go:embed data/selectors.txt
	selectorsText string
	//go:embed data/services.txt
	servicesText string
	//go:embed data/aws-characters.txt
	awsCharactersText string
)
