package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"strings"
	"sync"
	"time"

	"github.com/bergscope/bergscope/e2e/harness"
	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/internal/testservices"
)

// Signing measures the server under a team's load.
func (suites) Signing() []benchmark {
	return []benchmark{{Name: "100 clients signing 1,000 S3 URLs each", Ours: signAtOnce, MaxMB: 400}}
}

// signAtOnce has each client send the largest batch there is. Signing asks the
// store next to nothing, so a host that answers every path stands in for it.
func signAtOnce(r *run) sample {
	const clients, table = 100, "s3://lake/orders"
	store := harness.Host(r, harness.Mounts{"/": http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		http.ServeContent(w, request, "", time.Time{}, strings.NewReader("{}"))
	})})
	server := harness.Serve(r, testservices.AWSEnv(store), table+"/metadata/v1.metadata.json")
	var signing sync.WaitGroup
	start := time.Now()
	for client := range clients {
		signing.Go(func() {
			request := api.SignRequest{Table: "orders"}
			for file := range api.MaxSignPaths {
				request.Paths = append(request.Paths, fmt.Sprintf("%s/data/day=%d/00000-%d-0f8fad5b-d9cb-469f-a165-70867728950e.parquet", table, client, file))
			}
			reply := r.sign(server, request)
			for i, path := range request.Paths {
				if i >= len(reply.Files) || !strings.Contains(reply.Files[i].URL, path[strings.LastIndex(path, "/"):]+"?X-Amz-") {
					r.Fatalf("%s was not signed", path)
				}
			}
		})
	}
	signing.Wait()
	seconds := time.Since(start).Seconds()
	return sample{Seconds: seconds, MB: runningPeakMB(server.PID), Note: fmt.Sprintf("%.0f URLs a second", clients*api.MaxSignPaths/seconds)}
}

// sign signs in as a new browser would, and makes one request.
func (r *run) sign(server *harness.Server, request api.SignRequest) (reply api.SignReply) {
	cookies, err := cookiejar.New(nil)
	r.must(err)
	client := &http.Client{Jar: cookies}
	page, err := client.Get(server.URL)
	r.must(err)
	r.must(page.Body.Close())
	body, err := json.Marshal(request)
	r.must(err)
	response, err := client.Post(server.Page+api.SignPath, "application/json", bytes.NewReader(body))
	r.must(err)
	defer response.Body.Close()
	body, err = io.ReadAll(response.Body)
	r.must(err)
	r.must(api.DecodeServerReply(response.StatusCode, body, &reply))
	return reply
}
