package catalogs

import (
	"context"
	"errors"
	"strings"
	"sync"

	"github.com/apache/iceberg-go/catalog/glue"
	"github.com/aws/aws-sdk-go-v2/aws"
	awsglue "github.com/aws/aws-sdk-go-v2/service/glue"
	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/store"
	"github.com/bergscope/bergscope/server/httpfetch"
	"github.com/bergscope/bergscope/server/storage"
)

// glueCatalog lists with iceberg-go. It asks for a table with the SDK, because
// iceberg-go would also fetch and parse the metadata.
type glueCatalog struct {
	*Catalog

	mu     sync.Mutex
	lister *glue.Catalog
	client *awsglue.Client
}

func (g *glueCatalog) connect(ctx context.Context) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.client != nil {
		return nil
	}
	cfg, err := signedIn(ctx, "glue", g.Properties)
	if err != nil {
		return err
	}
	props := glue.AwsProperties{}
	if id := g.Properties[glue.CatalogIdKey]; id != "" {
		props[glue.CatalogIdKey] = id
	}
	if g.lister, err = glue.NewCatalog(glue.WithAwsConfig(cfg), glue.WithAwsProperties(props)); err == nil {
		g.client = awsglue.NewFromConfig(cfg)
	}
	return err
}

// signedIn returns an AWS configuration that has credentials.
func signedIn(ctx context.Context, service string, props storage.Properties) (aws.Config, error) {
	cfg, err := storage.AWSConfig(ctx, service, props)
	if err != nil {
		return cfg, err
	}
	if _, err := cfg.Credentials.Retrieve(ctx); err != nil {
		return cfg, storage.NoAWSCredentials(err)
	}
	return cfg, nil
}

func (g *glueCatalog) children(ctx context.Context, namespace []string) (level Level, err error) {
	if err := g.connect(ctx); err != nil || len(namespace) > 1 {
		return level, err
	}
	if len(namespace) == 0 {
		databases, err := g.lister.ListNamespaces(ctx, nil)
		for _, database := range databases {
			level.Namespaces = append(level.Namespaces, database[0])
		}
		return level, g.explain(ctx, err)
	}
	for identifier, err := range g.lister.ListTables(ctx, namespace) {
		if err != nil {
			return level, g.explain(ctx, err)
		}
		level.Tables = append(level.Tables, identifier[len(identifier)-1])
	}
	return level, nil
}

func (g *glueCatalog) locate(ctx context.Context, identifier []string) (Located, error) {
	if len(identifier) != 2 {
		return Located{}, g.noSuchTable(identifier)
	}
	if err := g.connect(ctx); err != nil {
		return Located{}, err
	}
	request := &awsglue.GetTableInput{DatabaseName: &identifier[0], Name: &identifier[1]}
	if id := g.Properties[glue.CatalogIdKey]; id != "" {
		request.CatalogId = &id
	}
	reply, err := g.client.GetTable(ctx, request)
	if err = g.explain(ctx, err); api.CodeOf(err) == api.NotFound || err == nil && reply.Table == nil {
		return Located{}, g.noSuchTable(identifier)
	} else if err != nil {
		return Located{}, err
	}
	parameters := reply.Table.Parameters
	if !strings.EqualFold(parameters["table_type"], "iceberg") || parameters["metadata_location"] == "" {
		return Located{}, api.Errorf(api.NotATable, "%s is in Glue, but is not an Iceberg table", JoinName(identifier)).
			Try("`bergscope tables --catalog %s` lists the Iceberg tables.", g.Name)
	}
	return Located{Location: parameters["metadata_location"], Stores: g.Stores}, nil
}

func (g *glueCatalog) explain(ctx context.Context, err error) error {
	if err == nil || ctx.Err() != nil {
		return ctx.Err()
	}
	refusal, ok := errors.AsType[smithy.APIError](err)
	if !ok {
		return httpfetch.Unreachable("Glue", err)
	}
	reply, _ := errors.AsType[*smithyhttp.ResponseError](err)
	switch code := refusal.ErrorCode(); {
	case code == "EntityNotFoundException":
		return api.Errorf(api.NotFound, "Glue has no such database").Try("Check the name and the region.")
	case code == "ExpiredTokenException":
		return api.Errorf(api.Expired, "the AWS credentials have expired").Try("Renew them, for example with `aws sso login`.")
	case code == "UnrecognizedClientException", code == "InvalidSignatureException":
		return api.Errorf(api.AccessDenied, "Glue does not accept the credentials (%s)", code).Try("Check that they are current, and the region.")
	case code == "ThrottlingException", code == "InternalServiceException", code == "OperationTimeoutException",
		reply != nil && store.Passing(reply.HTTPStatusCode()):
		return api.Errorf(api.Unavailable, "Glue answered %s", code).Try("Try again in a moment.")
	default:
		return api.Errorf(api.AccessDenied, "Glue refused the request (%s)", code).
			Try("The credentials need glue:GetDatabases, glue:GetTables and glue:GetTable in the catalog's region.")
	}
}
