package module

import (
	"bytes"
	"slices"
)

// opaqueStarts are how files begin whose content is kept from the reader.
var opaqueStarts = []string{
	"\x00GITCRYPT",
	"$ANSIBLE_VAULT;",
	"-----BEGIN PGP MESSAGE-----",
	"-----BEGIN AGE ENCRYPTED FILE-----",
	"age-encryption.org/",
	"U2FsdGVkX1", // openssl, as transcrypt uses it
	"# STRONGBOX ENCRYPTED RESOURCE",
	"version https://git-lfs.github.com/spec/",
}

// isEncrypted reports whether a variable file is encrypted or binary, rather than mistyped.
func isEncrypted(src []byte, parses bool) bool {
	starts := func(start string) bool { return bytes.HasPrefix(src, []byte(start)) }
	bySops := bytes.Contains(src, []byte("ENC[AES256_GCM,")) && bytes.Contains(src, []byte("lastmodified"))
	switch {
	case bySops: // its JSON parses
		return true
	case parses:
		return false
	case starts("\xff\xfe"), starts("\xfe\xff"):
		return false // UTF-16, which the user can put right
	}
	isControl := func(c byte) bool { return c < '\t' }
	return slices.ContainsFunc(opaqueStarts, starts) || slices.ContainsFunc(src, isControl)
}
