package testservices

import (
	"bytes"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/bergscope/bergscope/internal/testenv"
)

// The made-up AWS identity of every test.
const (
	AccessKey = "testkey"
	SecretKey = "testsecret"
	Region    = "us-east-1"
)

// AWSEnv sends every AWS request to a loopback endpoint with made-up
// credentials, whatever the machine's own configuration says.
func AWSEnv(endpoint string) []string {
	return []string{
		"AWS_ENDPOINT_URL=" + endpoint, "AWS_ENDPOINT_URL_S3=", "AWS_REGION=" + Region, "AWS_EC2_METADATA_DISABLED=true",
		"AWS_ACCESS_KEY_ID=" + AccessKey, "AWS_SECRET_ACCESS_KEY=" + SecretKey, "AWS_SESSION_TOKEN=", "AWS_PROFILE=",
		"AWS_CONFIG_FILE=" + os.DevNull, "AWS_SHARED_CREDENTIALS_FILE=" + os.DevNull,
		"AWS_CONTAINER_CREDENTIALS_FULL_URI=", "AWS_CONTAINER_CREDENTIALS_RELATIVE_URI=", "AWS_WEB_IDENTITY_TOKEN_FILE=",
	}
}

// SeaweedFS is an S3 store that checks signatures and allows any origin.
type SeaweedFS struct {
	Store
	// CatalogURL is its REST catalog, whose tables lie in s3://warehouse/NAMESPACE/TABLE.
	// It checks no credentials, and loses simultaneous commits.
	CatalogURL string
	Client     *s3.Client
}

// S3 starts SeaweedFS, which takes a few seconds.
func S3(t testing.TB) *SeaweedFS {
	t.Helper()
	weed, dir, ports := testenv.Tool(t, "weed"), t.TempDir(), freePorts(t, 9)
	identities := fmt.Sprintf(`{"identities": [{"name": "test", "credentials": [{"accessKey": %q, "secretKey": %q}],
		"actions": ["Admin", "Read", "List", "Tagging", "Write"]}]}`, AccessKey, SecretKey)
	check(t, os.WriteFile(filepath.Join(dir, "s3.json"), []byte(identities), 0o600))
	args := strings.Fields(`server -dir=. -ip=127.0.0.1 -ip.bind=127.0.0.1 -master.telemetry=false -master.volumeSizeLimitMB=64
		-volume.max=200 -volume.preStopSeconds=0 -s3 -s3.config=s3.json -filer.localSocket=f.sock -s3.localSocket=s.sock`)
	for i, name := range strings.Fields("s3.port s3.port.iceberg s3.port.grpc master.port master.port.grpc volume.port volume.port.grpc filer.port filer.port.grpc") {
		args = append(args, "-"+name+"="+ports[i])
	}
	command := exec.Command(weed, args...)
	command.Dir = dir

	endpoint := "http://127.0.0.1:" + ports[0]
	s := &SeaweedFS{Endpoint: endpoint, Root: "s3://" + Bucket, Env: AWSEnv(endpoint), CatalogURL: "http://127.0.0.1:" + ports[1]}
	s.Client = s3.New(s3.Options{
		Region: Region, BaseEndpoint: &endpoint, UsePathStyle: true, RetryMaxAttempts: 1,
		Credentials: credentials.NewStaticCredentialsProvider(AccessKey, SecretKey, ""),
	})
	s.put = func(key string, data []byte) error {
		_, err := s.Client.PutObject(t.Context(), &s3.PutObjectInput{Bucket: aws.String(Bucket), Key: &key, Body: bytes.NewReader(data)})
		return err
	}
	start(t, command, func() error {
		if err := answers(s.CatalogURL + "/v1/config"); err != nil {
			return err
		}
		_, err := s.Client.CreateBucket(t.Context(), &s3.CreateBucketInput{Bucket: aws.String(Bucket)})
		return err
	})
	s.createTableBucket(t)
	return s
}

// CatalogProperties are what iceberg-go needs to write the catalog's tables.
func (s *SeaweedFS) CatalogProperties() map[string]string {
	return map[string]string{
		"s3.endpoint": s.Endpoint, "s3.region": Region, "s3.access-key-id": AccessKey, "s3.secret-access-key": SecretKey,
	}
}

// createTableBucket must come before any other call to the catalog.
func (s *SeaweedFS) createTableBucket(t testing.TB) {
	t.Helper()
	const body = `{"name": "warehouse"}`
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, s.Endpoint+"/", strings.NewReader(body))
	check(t, err)
	sum := hexSum([]byte(body))
	request.Header.Set("X-Amz-Content-Sha256", sum)
	request.Header.Set("X-Amz-Target", "S3Tables.CreateTableBucket")
	request.Header.Set("Content-Type", "application/x-amz-json-1.1")
	identity := aws.Credentials{AccessKeyID: AccessKey, SecretAccessKey: SecretKey}
	check(t, v4.NewSigner().SignHTTP(t.Context(), identity, request, sum, "s3", Region, time.Now()))
	response, err := http.DefaultClient.Do(request)
	check(t, err)
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		t.Fatalf("CreateTableBucket answered %s", response.Status)
	}
}
