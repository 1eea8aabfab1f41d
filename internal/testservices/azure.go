package testservices

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/to"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/sas"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/service"

	"github.com/bergscope/bergscope/internal/testenv"
)

// The made-up Azure storage account.
const (
	AzureAccount = "testacct"
	AzureKey     = "dGVzdHNlY3JldA=="
)

// Azurite is an Azure store that checks signatures. It starts with no CORS rule.
type Azurite struct {
	Store
	Client *azblob.Client
}

// Azure starts Azurite.
func Azure(t testing.TB) *Azurite {
	t.Helper()
	program := filepath.Join(testenv.Root(t), "node_modules", ".bin", "azurite-blob")
	if _, err := os.Stat(program); err != nil {
		testenv.Missing(t, "Azurite in node_modules; make tools installs it")
	}
	port := freePorts(t, 1)[0]
	command := exec.Command(program, "--blobHost", "127.0.0.1", "--blobPort", port,
		"--inMemoryPersistence", "--disableTelemetry", "--skipApiVersionCheck", "--silent")
	command.Dir, command.Env = t.TempDir(), append(os.Environ(), "AZURITE_ACCOUNTS="+AzureAccount+":"+AzureKey)

	endpoint := "http://127.0.0.1:" + port + "/" + AzureAccount
	connection := fmt.Sprintf("DefaultEndpointsProtocol=http;AccountName=%s;AccountKey=%s;BlobEndpoint=%s", AzureAccount, AzureKey, endpoint)
	client, err := azblob.NewClientFromConnectionString(connection, nil)
	check(t, err)
	a := &Azurite{Client: client, Endpoint: endpoint, Root: "azblob://" + Bucket, Env: []string{
		"AZURE_STORAGE_CONNECTION_STRING=" + connection, "AZURE_STORAGE_ACCOUNT=", "AZURE_STORAGE_KEY=", "AZURE_STORAGE_SAS_TOKEN=",
	}}
	a.put = func(key string, data []byte) error {
		_, err := client.UploadBuffer(t.Context(), Bucket, key, data, nil)
		return err
	}
	start(t, command, func() error { return answers(endpoint) })
	_, err = client.CreateContainer(t.Context(), Bucket, nil)
	check(t, err)
	return a
}

// AllowCORS lets any page read the store.
func (a *Azurite) AllowCORS(t testing.TB) {
	t.Helper()
	_, err := a.Client.ServiceClient().SetProperties(t.Context(), &service.SetPropertiesOptions{CORS: []*service.CORSRule{{
		AllowedOrigins: new("*"), AllowedMethods: new("GET"), AllowedHeaders: new("range"),
		ExposedHeaders: new("Content-Range"), MaxAgeInSeconds: to.Ptr[int32](0),
	}}})
	check(t, err)
}

// ContainerSAS returns a token that reads and lists all of [Bucket], as a
// catalog would vend.
func (a *Azurite) ContainerSAS(t testing.TB) string {
	t.Helper()
	signed, err := a.Client.ServiceClient().NewContainerClient(Bucket).
		GetSASURL(sas.ContainerPermissions{Read: true, List: true}, time.Now().Add(time.Hour), nil)
	check(t, err)
	_, token, _ := strings.Cut(signed, "?")
	return token
}
