package catalog

// A Family is a kind of tagging with a source of its own.
type Family int

const (
	Tags Family = iota
	Labels
	Families // how many there are
)

// String is also the usual name of the family's argument and variable.
func (f Family) String() string { return [Families]string{"tags", "labels"}[f] }

// Merged lists the attributes in which a resource shows its own tags together with the provider's defaults.
func (f Family) Merged() []string {
	return [Families][]string{{"tags_all"}, {"effective_labels", "terraform_labels"}}[f]
}

// Key returns a key as the family spells it, or "" if it has no legal form.
func (f Family) Key(key string) string {
	if f == Labels {
		return LegalLabelKey(key)
	}
	return key
}

// Value returns a value as the family spells it.
func (f Family) Value(value string) string {
	if f == Labels {
		return LegalLabelValue(value)
	}
	return value
}

// Provider describes the one cloud that has this family to itself, or else an unknown one.
func (f Family) Provider() *Provider { return [Families]Cloud{Labels: Google}[f].Provider() }
