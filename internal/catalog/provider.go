package catalog

import (
	"slices"
	"strings"

	"github.com/tagfix/tagfix/internal/ordered"
)

// Cloud is whose rules apply to a type's tags; it is "" for any other provider.
type Cloud string

const (
	AWS     Cloud = "aws"
	Azure   Cloud = "azure"
	Google  Cloud = "google"
	OCI     Cloud = "oci"
	Alibaba Cloud = "alibaba"
)

// A Provider describes all that differs by cloud. The zero value describes a provider that tagfix does not know.
type Provider struct {
	Type     string   // the cloud's main provider
	Siblings []string // its other providers
	Words    []string // in a module's source, these say that the module is for this cloud
	Cloud    Cloud
	Family   Family
	Limits   Limits
	Defaults Defaults

	ReservedPrefix string // keys that start so, in any letter case, cannot be set
	IgnoreBlock    string // the provider's block that ignores keys and prefixes
	// IgnoreNamespaced is the provider's argument that lists ignored keys of the form Namespace.Key.
	IgnoreNamespaced string
	// NoPrefixes says why ignore_changes cannot stand in for a prefix, and what to do instead.
	NoPrefixes string
	// LeavesOthersFrom is the major version from which keys set by others cause no diff; 0 for none.
	LeavesOthersFrom int

	EmptyValueDropsIgnored bool // with an empty value among the tags, a change deletes the ignored ones
	CountsBytes            bool // the main provider measures keys and values in bytes
	ModulesTakeNull        bool // its makers' modules accept null for their tags
}

// Defaults describes a provider's default tags or labels.
type Defaults struct {
	Types           []string // the providers that have them
	Block, Argument string   // where they are written; Block is empty for an argument of the provider itself
	DataSource      string   // reads them back
	Since           string
	// RepeatableFrom is the major version from which a key may be both in the defaults and on a resource.
	RepeatableFrom int
	// GiveWay says that a resource's own tags, even {}, take their place, instead of being merged over them.
	GiveWay bool
	// Environment variables with this prefix add defaults, from a version on.
	EnvironmentPrefix string
	EnvironmentSince  string
}

const wholeKeysOnly = " cannot ignore keys by prefix, since ignore_changes takes whole keys only; list each key, or use --ignore-all-tags"

// Google is first, since the sources of its modules often name another cloud too.
var providers = []Provider{
	{
		Type: "google", Siblings: []string{"google-beta"}, Words: []string{"google", "gcp", "googlecloudplatform"},
		Cloud: Google, Family: Labels,
		Limits:           Limits{Count: 64, KeyLength: labelLength, ValueLength: labelLength, labels: true},
		Defaults:         Defaults{Types: []string{"google", "google-beta"}, Argument: "default_labels", Since: "5.0"},
		LeavesOthersFrom: 5,
	},
	{
		Type: "aws", Siblings: []string{"awscc"}, Words: []string{"aws"}, Cloud: AWS,
		Limits: Limits{Count: 50, KeyLength: 128, ValueLength: 256},
		Defaults: Defaults{
			Types: []string{"aws"}, Block: "default_tags", Argument: "tags", DataSource: "aws_default_tags",
			Since: "3.38", RepeatableFrom: 5, // the block came in 3.33, but reached few types at first
			EnvironmentPrefix: "TF_AWS_DEFAULT_TAGS_", EnvironmentSince: "5.62",
		},
		ReservedPrefix: "aws:", IgnoreBlock: "ignore_tags", EmptyValueDropsIgnored: true,
		NoPrefixes: "only ignore_tags can do that, and tagfix has no provider block to put it in; " +
			"add key_prefixes where the provider is configured",
	},
	{
		Type: "azurerm", Siblings: []string{azapiProvider}, Words: []string{"azurerm", "azure"}, Cloud: Azure,
		Limits:          Limits{Count: 50, KeyLength: 512, ValueLength: 256, FoldCase: true, forbidden: `<>%&\?/`, exemptPrefix: "hidden-"},
		Defaults:        Defaults{Types: []string{azapiProvider}, Argument: "default_tags", GiveWay: true},
		ModulesTakeNull: true, CountsBytes: true,
		NoPrefixes: "azurerm" + wholeKeysOnly,
	},
	// The characters and prefixes that these two refuse are in data/services.txt. A ReservedPrefix would not do,
	// since Reserved applies it on every cloud.
	{
		// It has no Words: "oci" is also the scheme of any cloud's modules in a container registry, and "oracle" a database.
		Type: "oci", Cloud: OCI, IgnoreNamespaced: "ignore_defined_tags",
		Limits:     Limits{Count: 10, KeyLength: 100, ValueLength: 256}, // of free-form tags
		NoPrefixes: "oci" + wholeKeysOnly,
	},
	{
		Type: "alicloud", Words: []string{"alicloud", "aliyun", "alibabacloud"}, Cloud: Alibaba,
		Limits:     Limits{Count: 20, KeyLength: 128, ValueLength: 128},
		NoPrefixes: "alicloud" + wholeKeysOnly,
	},
	{},
}

// Providers describes each cloud.
func Providers() []Provider { return providers[:len(providers)-1] }

// MainProviders names each cloud's main provider, in order.
func MainProviders() (types []string) {
	for _, p := range Providers() {
		types = append(types, p.Type)
	}
	return ordered.Set(types)
}

// Provider describes the cloud.
func (c Cloud) Provider() *Provider {
	i := 0
	for providers[i].Cloud != c && providers[i].Cloud != "" { // by index, since this is asked for every tag
		i++
	}
	return &providers[i]
}

// CloudOf takes the last part of a provider's source address, such as "google-beta".
func CloudOf(providerType string) Cloud {
	for i := range providers {
		if p := &providers[i]; p.Type == providerType || slices.Contains(p.Siblings, providerType) {
			return p.Cloud
		}
	}
	return ""
}

// TypesWithDefaults lists the providers that take default tags or labels at some version.
func TypesWithDefaults() (types []string) {
	for i := range providers {
		types = append(types, providers[i].Defaults.Types...)
	}
	return types
}

// HasDefaults reports whether a provider takes default tags or labels.
func HasDefaults(providerType string, v Version) bool {
	d := CloudOf(providerType).Provider().Defaults
	return slices.Contains(d.Types, providerType) && v.compareRelease(d.Since) >= 0
}

// FromEnvironment returns the defaults that an environment gives a version of the provider.
func (d Defaults) FromEnvironment(environ []string, v Version) map[string]string {
	tags := map[string]string{}
	for _, setting := range environ {
		tag, found := strings.CutPrefix(setting, d.EnvironmentPrefix)
		if found && d.EnvironmentPrefix != "" && v.compareRelease(d.EnvironmentSince) >= 0 {
			key, value, _ := strings.Cut(tag, "=")
			tags[key] = value
		}
	}
	return tags
}

// ReadsDefaults reports whether a data source of this type gives its provider's defaults as "tags".
func ReadsDefaults(dataType string) bool {
	providerType, _, _ := strings.Cut(dataType, "_")
	return CloudOf(providerType).Provider().Defaults.DataSource == dataType
}

// Reserves reports whether the cloud refuses to set a key.
func (p *Provider) Reserves(key string) bool {
	n := len(p.ReservedPrefix)
	return n > 0 && len(key) >= n && strings.EqualFold(key[:n], p.ReservedPrefix)
}

// Reserved reports whether any cloud refuses to set a key.
func Reserved(key string) bool {
	for i := range providers {
		if providers[i].Reserves(key) {
			return true
		}
	}
	return false
}

// ConnectsToPlan reports whether a provider cannot plan while its settings are unknown, since it asks a cluster.
func ConnectsToPlan(providerType string) bool {
	return slices.Contains([]string{"kubernetes", "kubectl", "helm"}, providerType)
}

// IsTagless reports whether a provider is known to have nothing to tag.
func IsTagless(providerType string) bool {
	_, listed := taglessProvidersTable.Find(providerType)
	return listed
}
