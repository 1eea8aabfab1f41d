package testservices

import (
	"encoding/json"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"
)

// GlueAccount is the catalog id that [Glue] answers to, besides none.
const GlueAccount = "012345678901"

// Glue serves the three reading calls of the AWS Glue API, and returns its URL.
// databases has each table's metadata file, or "" for one that is not Iceberg's.
func Glue(t testing.TB, databases map[string]map[string]string) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, failure := answerGlue(r, databases)
		if failure != "" {
			reply(w, http.StatusBadRequest, object{"__type": failure, "Message": failure})
			return
		}
		reply(w, http.StatusOK, body)
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func answerGlue(r *http.Request, databases map[string]map[string]string) (body object, failure string) {
	if !signedForAWS(r, Region, "glue") {
		return nil, "InvalidSignatureException"
	}
	var request struct{ CatalogID, DatabaseName, Name, NextToken string }
	if json.NewDecoder(r.Body).Decode(&request) != nil || request.CatalogID != "" && request.CatalogID != GlueAccount {
		return nil, "AccessDeniedException"
	}
	tables, exists := databases[request.DatabaseName]
	describe := func(name string) object {
		if tables[name] == "" {
			return object{"Name": name, "Parameters": object{"classification": "csv"}}
		}
		return object{"Name": name, "Parameters": object{"table_type": "ICEBERG", "metadata_location": tables[name]}}
	}
	list := func(key string, names []string) object {
		page, next := pageOf(names, request.NextToken)
		items := []object{}
		for _, name := range page {
			items = append(items, describe(name))
		}
		return object{key: items, "NextToken": next}
	}
	switch _, hasTable := tables[request.Name]; r.Header.Get("X-Amz-Target") {
	case "AWSGlue.GetDatabases":
		return list("DatabaseList", slices.Sorted(maps.Keys(databases))), ""
	case "AWSGlue.GetTables":
		body = list("TableList", slices.Sorted(maps.Keys(tables)))
	case "AWSGlue.GetTable":
		body, exists = object{"Table": describe(request.Name)}, hasTable
	default:
		return nil, "UnknownOperationException"
	}
	if !exists {
		return nil, "EntityNotFoundException"
	}
	return body, ""
}
