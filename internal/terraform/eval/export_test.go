package eval

// The tests load their modules with package load, which imports this one. So they stand outside it, and see its insides through these.

const MaxTags = maxTags

func HoldsHugeNumber(text string) bool { return holdsHugeNumber(text) }
func (v *Value) IsString() bool        { return v.isString() }
func (v *Value) ScalarText() string    { return v.text }
func (v *Value) Vague() bool           { return v.vague() }
func (v *Value) NotNull() *Value       { return v.notNull() }
