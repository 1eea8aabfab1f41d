package app

import (
	"testing"

	"github.com/bergscope/bergscope/inspectcore/api"
)

func TestColumnsFollowTheirFieldsThroughHistory(t *testing.T) {
	now := []api.Field{{ID: 1, Name: "id"}, {ID: 2, Name: "total"}, {ID: 3, Name: "ship"}, {ID: 4, Name: "ship.city"}, {ID: 5, Name: "note"}}
	then := []api.Field{{ID: 1, Name: "id"}, {ID: 2, Name: "Net amount"}, {ID: 3, Name: "to"}, {ID: 4, Name: "to.city"}}
	link := api.Link{Select: "total,note,_file", Cast: "total=double", Where: `total > 1e3 AND "ship".city <> 'total' AND subtotal = 1`}

	back := followColumns(link, now, then)
	want := api.Link{Select: "Net amount,note,_file", Cast: "Net amount=double",
		Where: `"Net amount" > 1e3 AND to.city <> 'total' AND subtotal = 1`}.With("absent", "note")
	if back != want {
		t.Errorf("a step back gives %s; want %s", back.Fragment(), want.Fragment())
	}
	if further := followColumns(back, then, then); further != back {
		t.Errorf("a further step gives %s", further.Fragment())
	}
	link.Where = `total > 1e3 AND ship.city <> 'total' AND subtotal = 1`
	if forward := followColumns(back, then, now); forward != link {
		t.Errorf("the step forward gives %s; want %s", forward.Fragment(), link.Fragment())
	}
}

func TestRowFilterPrefersIdentifiersUnderTheirCurrentNames(t *testing.T) {
	columns := []api.ResultColumn{{Name: "city", FieldID: 1}, {Name: "user_id", FieldID: 2}, {Name: "n", FieldID: 3}}
	values := []api.Value{{Match: "city = 'Oslo'"}, {Match: "user_id = 7"}, {Match: "n = 2"}}
	for want, current := range map[string][]api.Field{
		"city = 'Oslo' AND line = 2": {{ID: 1, Name: "city", Identifier: true}, {ID: 2, Name: "user_id"}, {ID: 3, Name: "line", Identifier: true}},
		"user_id = 7":                {{ID: 1, Name: "city"}, {ID: 2, Name: "user_id"}},
		"n = 2":                      {{ID: 3, Name: "n"}},
		"":                           {{ID: 9, Name: "city"}},
	} {
		if got, _ := rowFilter(columns, values, current); got != want {
			t.Errorf("rowFilter under %v = %q; want %q", current, got, want)
		}
	}
}

func TestHeaderClicksCycleTheOrder(t *testing.T) {
	for column, want := range map[string][]string{"size": {"size", "size desc", ""}, `a, "b" desc`: {`"a, ""b"" desc"`, `"a, ""b"" desc" desc`, ""}} {
		order := "other DESC, size"
		for _, next := range want {
			if order = nextOrder(order, column); order != next {
				t.Errorf("a click on %s gives %q; want %q", column, order, next)
			}
		}
	}
}

func TestPastedTablesAndTheirNames(t *testing.T) {
	for text, want := range map[string]string{
		` "s3://lake/db/orders/" `:                                    "orders",
		"https://h/w/orders/metadata/v3.metadata.json?X-Amz-Sig=a/b":  "orders",
		"https://h/metadata/orders/metadata/v3.metadata.json":         "orders",
		"https://other.example/index.html#table=db.events&view=files": "db.events",
	} {
		if got := tableName(pasted(text)); got != want {
			t.Errorf("%s is named %q; want %q", text, got, want)
		}
	}
}
