//go:build unix && !darwin

package save

// checkACL has nothing to do where the ACL is an extended attribute.
func checkACL(_, _ string) error { return nil }
