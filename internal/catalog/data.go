package catalog

import (
	_ "embed"

	"github.com/tagfix/tagfix/internal/catalog/table"
)

// Each file's header gives its format and where its facts come from.
var (
	//go:embed data/types.txt
	typesTable table.Table
	//go:embed data/source-types.txt
	sourceTypesTable table.Table
	//go:embed data/policy-types.txt
	policyTypesTable table.Table
	//go:embed data/config-types.txt
	configTypesTable table.Table
	//go:embed data/tags-since.txt
	tagsSinceTable table.Table
	//go:embed data/azapi.txt
	azapiTable table.Table
	//go:embed data/replaced.txt
	replacedTable table.Table
	//go:embed data/unsure.txt
	unsureTable table.Table
	//go:embed data/volatile.txt
	volatileTable table.Table
	//go:embed data/iso-fallback.txt
	isoFallbackTable table.Table
	//go:embed data/limits.txt
	limitsTable table.Table
	//go:embed data/followers.txt
	followersTable table.Table
	//go:embed data/tagless-providers.txt
	taglessProvidersTable table.Table
	//go:embed data/last-releases.txt
	lastReleasesTable table.Table
	//go:embed data/partitions.txt
	partitionsTable table.Table
	//go:embed data/in-place.txt
	inPlaceTable table.Table
	//go:embed data/selectors.txt
	selectorsText string
	//go:embed data/services.txt
	servicesText string
	//go:embed data/aws-characters.txt
	awsCharactersText string
)
