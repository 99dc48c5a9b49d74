package catalog

import (
	_ "embed"
	"strings"

	"github.com/tagfix/tagfix/internal/catalog/datafile"
	"github.com/tagfix/tagfix/internal/glob"
)

//go:embed data/imports.txt
var importsTable datafile.Table

// An ImportRule says how a CloudFormation resource is imported. data/imports.txt explains the patterns.
type ImportRule struct {
	Types     []string // Terraform's, the usual one first; none if there is none
	IDs       []string // patterns, in order of preference
	Condition string
	Advice    string // for when no ID can be made
}

// These stand in the place of an ID.
const (
	NoImport  = "-"
	StackOnly = "stack-only"
)

// ImportRules returns the rules for a CloudFormation type, such as AWS::S3::Bucket.
func ImportRules(cfnType string) (rules []ImportRule) {
	if strings.HasPrefix(cfnType, "Custom::") {
		cfnType = "AWS::CloudFormation::CustomResource"
	}
	for name, row := range importsTable.Rows() {
		if name != cfnType {
			continue
		}
		row, advice, _ := strings.Cut(row, " -- ")
		row, condition, _ := strings.Cut(row, " if ")
		fields := strings.Fields(row)
		rule := ImportRule{IDs: fields[1:], Condition: condition, Advice: advice}
		if fields[0] != "-" {
			rule.Types = strings.Split(fields[0], ",")
		}
		rules = append(rules, rule)
	}
	return rules
}

// OnlyInState reports whether an argument of the aws provider only steers what Terraform does later, so that no import can read it
// and setting it changes nothing in the cloud. Model-labelled, from the schema of aws 6.46.0.
func OnlyInState(argument string, isFalse bool) bool {
	if argument == "publish" {
		return isFalse // true publishes a version of the function
	}
	return glob.Type([]string{
		"apply_immediately", "bypass_policy_lockout_safety_check", "confirmation_timeout_in_minutes", "delete_automated_backups",
		"deletion_window_in_days", "endpoint_auto_confirms", "enforce_consumer_deletion", "force_delete*", "force_destroy",
		"force_detach_policies", "force_overwrite_replica_secret", "ignore_failed_scaling_activities", "recovery_window_in_days",
		"retain_on_delete", "revoke_rules_on_delete", "skip_destroy", "skip_final_snapshot", "timeouts", "user_data_replace_on_change",
		"wait_for_*",
	}, argument)
}
