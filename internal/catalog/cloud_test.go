package catalog

import (
	"slices"
	"testing"
)

func TestCloudOf(t *testing.T) {
	for provider, want := range map[string]Cloud{
		"aws": AWS, "awscc": AWS, "azurerm": Azure, "azapi": Azure, "google": Google, "google-beta": Google, "azuread": "",
	} {
		if got := CloudOf(provider); got != want {
			t.Errorf("%s: got %q, want %q", provider, got, want)
		}
	}
}

func TestHasDefaults(t *testing.T) {
	for _, test := range []struct {
		provider string
		version  Version
		want     bool
	}{
		{"aws", release(3, 37, 0), false},
		{"aws", release(3, 38, 0), true},
		{"google", release(4, 85, 0), false},
		{"google-beta", release(5, 0, 0), true},
		{"azurerm", Version{}, false},
		{"awscc", Version{}, false},
	} {
		if got := HasDefaults(test.provider, test.version); got != test.want {
			t.Errorf("%s %s: got %v", test.provider, test.version, got)
		}
	}
}

func TestPartitions(t *testing.T) {
	var all []string
	for _, test := range []struct {
		region, partition string
		iso               bool
	}{
		{"us-east-1", "aws", false},
		{"cn-north-1", "aws-cn", false},
		{"eusc-de-east-1", "aws-eusc", false},
		{"us-iso-east-1", "aws-iso", true},
		{"us-isob-east-1", "aws-iso-b", true},
		{"eu-isoe-west-1", "aws-iso-e", true},
		{"us-isof-south-1", "aws-iso-f", true},
		{"us-gov-west-1", "aws-us-gov", false},
	} {
		if got := Partition(test.region); got != test.partition || IsISO(got) != test.iso {
			t.Errorf("%s: got %s, ISO %v", test.region, got, IsISO(got))
		}
		all = append(all, test.partition)
	}
	if got := Partitions(); !slices.Equal(got, all) {
		t.Errorf("got %v, want %v", got, all)
	}
}

func TestAzapiTakesTags(t *testing.T) {
	for armType, want := range map[string][2]bool{
		"Microsoft.Network/virtualNetworks@2023-04-01":                {true, true},
		"microsoft.network/VIRTUALNETWORKS":                           {true, true},
		"Microsoft.Resources/resourceGroups@2099-01-01":               {true, true},
		"Microsoft.Network/virtualNetworks/subnets@2023-04-01":        {false, true},
		"Microsoft.Authorization/roleAssignments@2022-04-01":          {false, true},
		"Microsoft.CognitiveServices/accounts/deployments@2024-10-01": {true, true},
		"Microsoft.CognitiveServices/accounts/deployments@2023-05-01": {false, true},
		"Example.Unknown/things@2020-01-01":                           {false, false},
		"":                                                            {false, false},
	} {
		if takes, known := AzapiTakesTags(armType); [2]bool{takes, known} != want {
			t.Errorf("%q: got %v %v, want %v", armType, takes, known, want)
		}
	}
}
