// Package catalog knows where each resource type keeps its tags, and what a change to them does.
//
// All of it is sorted text under data/, embedded and searched in place. Three files are generated;
// the others hold facts that no schema shows, and are edited directly.
//
// # Versions
//
// The provider releases in tools/cataloggen/samples.txt are sampled. A release between two samples takes tags only
// if both do, and is replaced by a tag change if either is. Where a type is in only one of the two, that
// one decides, as the nearest sample does for releases before the first and after the last.
// data/tags-since.txt lists the few types for which that is known to be too generous.
//
// For alicloud, awscc, oci and the types that only google-beta has, the source of every minor release is read
// instead. It also shows whether a tag change replaces a type. A type whose tags have a shape that is neither a map
// nor a list of {key, value}, such as the JSON string of awscc_glue_job, counts as taking none.
//
// # Refreshing
//
// Add releases to tools/cataloggen/samples.txt. Then, from the repository's root, with tofu and micromamba on PATH:
//
//	tools/cataloggen/schemas.sh /tmp/schemas
//	go run tools/main.go catalog --schemas /tmp/schemas
//
// For azapi_resource:
//
//	git clone --depth 1 https://github.com/Azure/terraform-provider-azapi /tmp/azapi
//	go run tools/main.go catalog --azapi /tmp/azapi
//
// For the providers that are read from source, after the schemas (the clones need their history and tags):
//
//	git clone --bare https://github.com/aliyun/terraform-provider-alicloud /tmp/sources/alicloud
//	git clone --bare https://github.com/hashicorp/terraform-provider-awscc /tmp/sources/awscc
//	git clone --bare https://github.com/hashicorp/terraform-provider-google-beta /tmp/sources/google-beta
//	git clone --bare https://github.com/oracle/terraform-provider-oci /tmp/sources/oci
//	go run tools/main.go catalog --sources /tmp/sources
//
// A schema does not show that a tag change replaces a type: check new types in the provider's source
// and add them to data/replaced.txt. When a major version closes, add it to data/last-releases.txt.
// Check new awscc types for tags under another name (schema/exceptions.txt) and for data/unsure.txt.
package catalog
