package storage

import (
	"cmp"
	"context"
	"net/http"
	"os"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azidentity"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/service"
	"gocloud.dev/blob/azureblob"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/store"
	"github.com/bergscope/bergscope/server/httpfetch"
)

// azureLogin is how to reach one storage account. The first of connection,
// key and sas that is set decides; with none, Entra ID does.
type azureLogin struct {
	account, endpoint    string
	connection, key, sas string
}

// openAzure opens "container" or "container@account.blob.core.windows.net".
func openAzure(bucketName string, props Properties, transport http.RoundTripper) (bucket, error) {
	name, host, _ := strings.Cut(bucketName, "@")
	login, err := findAzureLogin(host, props)
	if err != nil {
		return nil, err
	}
	options := &service.ClientOptions{
		Transport: &http.Client{Transport: transport},
		Retry:     policy.RetryOptions{MaxRetries: -1}}
	c := &azureContainer{name: name}
	switch {
	case login.connection != "":
		c.account, err = service.NewClientFromConnectionString(login.connection, options)
	case login.key != "":
		var key *service.SharedKeyCredential
		if key, err = service.NewSharedKeyCredential(login.account, login.key); err == nil {
			c.account, err = service.NewClientWithSharedKeyCredential(login.endpoint, key, options)
		}
	case login.sas != "":
		c.account, err = service.NewClientWithNoCredential(login.endpoint+"?"+strings.TrimPrefix(login.sas, "?"), options)
	default:
		var identity azcore.TokenCredential
		if secret := props["adls.client-secret"]; secret != "" {
			identity, err = azidentity.NewClientSecretCredential(props["adls.tenant-id"], props["adls.client-id"], secret, nil)
		} else {
			identity, err = azidentity.NewDefaultAzureCredential(nil)
		}
		if err == nil {
			c.account, err = service.NewClient(login.endpoint, explainedIdentity{identity}, options)
			c.delegated = true
		}
	}
	if err != nil {
		return nil, noAzureCredentials(err)
	}
	c.blobs = c.account.NewContainerClient(name)
	return c, nil
}

func findAzureLogin(host string, props Properties) (azureLogin, error) {
	where := azureblob.NewDefaultServiceURLOptions()
	envAccount, envSAS := where.AccountName, where.SASToken
	propsAccount := props.First("adls.auth.shared-key.account.name", "adls.account-name")
	account, domain, _ := strings.Cut(host, ".")
	account = cmp.Or(account, propsAccount, envAccount)
	forAccount := func(key string) string {
		return props.First(key+"."+strings.Replace(host, ".blob.", ".dfs.", 1), key+"."+host, key+"."+account, key)
	}
	login := azureLogin{account: account, sas: forAccount("adls.sas-token")}
	// Under this key, Java's client takes an endpoint and PyIceberg a connection string.
	if connection := forAccount("adls.connection-string"); store.IsHTTP(connection) {
		login.endpoint = connection
	} else if login.sas == "" {
		login.connection = connection
	}
	if propsAccount == account && login.sas == "" {
		login.key = props.First("adls.auth.shared-key.account.key", "adls.account-key")
	}
	if login.connection+login.key+login.sas+props["adls.client-secret"] == "" && (envAccount == account || envAccount == "") {
		login.key, login.sas = os.Getenv("AZURE_STORAGE_KEY"), envSAS
		login.connection = os.Getenv("AZURE_STORAGE_CONNECTION_STRING")
	}
	if login.connection != "" || login.endpoint != "" {
		return login, nil
	}
	if account == "" {
		return login, api.Errorf(api.NoCredentials, "no Azure storage account is named").
			Try("Set AZURE_STORAGE_ACCOUNT or AZURE_STORAGE_CONNECTION_STRING, or write abfss://CONTAINER@ACCOUNT.dfs.core.windows.net/….")
	}
	if domain == "blob.fabric.microsoft.com" {
		login.endpoint = "https://" + host
		return login, nil
	}
	where.AccountName, where.SASToken = account, ""
	where.StorageDomain = cmp.Or(where.StorageDomain, domain)
	// This refuses hosts that are not Azure's, which must not get the user's token.
	endpoint, err := azureblob.NewServiceURL(where)
	if err != nil {
		return login, api.Errorf(api.Invalid, "this is no Azure storage address: %w", err).
			Try("For an emulator or a private endpoint, set AZURE_STORAGE_CONNECTION_STRING.")
	}
	login.endpoint = string(endpoint)
	return login, nil
}

// explainedIdentity marks sign-in failures, whose own type is not exported.
type explainedIdentity struct{ azcore.TokenCredential }

func (i explainedIdentity) GetToken(ctx context.Context, options policy.TokenRequestOptions) (azcore.AccessToken, error) {
	token, err := i.TokenCredential.GetToken(ctx, options)
	if err != nil {
		return token, noAzureCredentials(err)
	}
	return token, nil
}

func noAzureCredentials(err error) *api.Error {
	e := api.Errorf(api.NoCredentials, "no usable Azure credentials were found").
		Try("Run `az login`, or set AZURE_STORAGE_CONNECTION_STRING, AZURE_STORAGE_KEY or AZURE_STORAGE_SAS_TOKEN.")
	e.Detail = httpfetch.Redacted(err)
	return e
}
