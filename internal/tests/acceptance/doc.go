// Package acceptance tests tagfix against the real programs that it works with:
// OpenTofu and its providers, the AWS CLI, pre-commit, GoReleaser and go install.
// AWS is a moto server on loopback, and no test uses the network.
//
//	eval "$(.ci/tools)"
//	make acceptance
//
// Each test is a testscript file in testdata. To run one and keep its files:
//
//	go test -tags acceptance ./internal/tests/acceptance -run /validate_aws -testwork
package acceptance
