package catalogs_test

import (
	"testing"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/internal/testservices"
)

func TestGlue(t *testing.T) {
	endpoint := testservices.Glue(t, map[string]map[string]string{
		"sales": {"a": "s3://lake/a.json", "b_csv": "", "c_csv": "", "d_csv": "", "e": "s3://lake/e.json"},
		"empty": {}, "hr": {"people": "s3://lake/p.json"},
	})
	want := map[string]string{"sales|a": "s3://lake/a.json", "sales|e": "s3://lake/e.json", "hr|people": "s3://lake/p.json"}
	configure(t, ".pyiceberg.yaml", `
catalog:
  prod: &glue {type: glue, glue.endpoint: `+endpoint+`, glue.id: `+testservices.GlueAccount+`}
  foreign: {<<: *glue, glue.id: 999999999999}
  mistyped: {<<: *glue, client.access-key-id: testkey, client.secret-access-key: `+secret+`}
`)
	catalog := open(t, "prod")
	wantTables(t, catalog, want)
	for _, tc := range []struct {
		catalog, table string
		code           api.Code
		says           string
	}{
		{"prod", "absent", api.NotFound, "has no table sales.absent"},
		{"prod", "b_csv", api.NotATable, "not an Iceberg table"},
		{"foreign", "a", api.AccessDenied, "glue:GetTable"},
		{"mistyped", "a", api.AccessDenied, "does not accept the credentials"},
	} {
		_, err := open(t, tc.catalog).Locate(t.Context(), []string{"sales", tc.table})
		testservices.WantError(t, err, tc.code, tc.says)
	}
	_, err := catalog.Iceberg(t.Context())
	testservices.WantError(t, err, api.Unsupported, "does not write")

	t.Setenv("AWS_ENDPOINT_URL", endpoint)
	wantTables(t, open(t, "glue"), want)
	t.Setenv("AWS_ACCESS_KEY_ID", "")
	_, err = open(t, "glue").Children(t.Context(), nil)
	testservices.WantError(t, err, api.NoCredentials, "AWS_PROFILE")
}
