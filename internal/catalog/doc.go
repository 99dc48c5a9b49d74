// Package catalog knows where each resource type keeps its tags, and what a change to them does.
//
// All of it is sorted text under data/, embedded and searched in place. Two files are generated;
// the others hold facts that no schema shows, and are edited directly.
//
// # Versions
//
// The provider releases in gen/samples.txt are sampled. A release between two samples takes tags only
// if both do, and is replaced by a tag change if either is. Where a type is in only one of the two, that
// one decides, as the nearest sample does for releases before the first and after the last.
// data/tags-since.txt lists the few types for which that is known to be too generous.
//
// # Refreshing
//
// Add releases to gen/samples.txt. Then, from the repository's root, with tofu and micromamba on PATH:
//
//	internal/catalog/gen/schemas.sh /tmp/schemas
//	go run internal/tools/main.go catalog --schemas /tmp/schemas
//
// For azapi_resource:
//
//	git clone --depth 1 https://github.com/Azure/terraform-provider-azapi /tmp/azapi
//	go run internal/tools/main.go catalog --azapi /tmp/azapi
//
// A schema does not show that a tag change replaces a type: check new types in the provider's source
// and add them to data/replaced.txt. When a major version closes, add it to data/last-releases.txt.
package catalog
