package api

import (
	"maps"
	"slices"
	"strings"
	"testing"
)

func TestParseLink(t *testing.T) {
	for fragment, want := range map[string]Link{
		"":                                      {},
		"#":                                     {},
		"#table=s3://b/t&view=rows&snapshot=12": {Table: "s3://b/t", View: ViewRows, Selector: Selector{Snapshot: "12"}},
		"table=a%2Bb&where=id+%3E+5&":           {Table: "a+b", Where: "id > 5"},
		"#where=a=1;b&as-of=2024-01-31%2012:00": {Where: "a=1;b", Selector: Selector{AsOf: "2024-01-31 12:00"}},
		"#order-by=a%20desc&select=":            {OrderBy: "a desc"},
	} {
		if got, err := ParseLink(fragment); err != nil || got != want {
			t.Errorf("ParseLink(%q) = %+v, %v; want %+v", fragment, got, err, want)
		}
	}
}

func TestMangledLinksNameTheirFault(t *testing.T) {
	for fragment, want := range map[string]string{
		"#%zz":                "%zz",
		"#table=t&where=a%2":  `"where"`,
		"#table=t&view":       "key=value",
		"#table=t&table=u":    "twice",
		"#table=t&view=timel": "timeline, overview",
		"#table=%E2%82":       "character",
	} {
		_, err := ParseLink(fragment)
		if CodeOf(err) != Invalid || !strings.Contains(err.Error(), want) {
			t.Errorf("ParseLink(%q) = %v; want an error with %q", fragment, err, want)
		}
	}
}

func TestFragmentIsReadableAndOrdered(t *testing.T) {
	link := Link{Table: "https://h/a+b", View: ViewRows, Select: "a,b", Where: "x = 'p&q'"}.With("z", "1").With("count", "1")
	const want = "#table=https://h/a%2Bb&view=rows&select=a,b&where=x%20%3D%20%27p%26q%27&count=1&z=1"
	if got := link.Fragment(); got != want {
		t.Errorf("Fragment() = %s; want %s", got, want)
	}
	if link.Get("z") != "1" || link.With("z", "").Get("z") != "" || link.Get("select") != "a,b" {
		t.Errorf("Get and With disagree on %+v", link)
	}
}

func TestLinkRequestKeepsAwkwardNames(t *testing.T) {
	names := []string{"a,b", `say "x"`, " lead", "plain"}
	link := Link{Select: JoinList(names), Cast: JoinList([]string{"p=q=decimal(9, 2)"})}
	request := link.Request(OpRows)
	if !slices.Equal(request.Select, names) || !maps.Equal(request.Cast, map[string]string{"p=q": "decimal(9, 2)"}) {
		t.Errorf("Request() selects %q and casts %q", request.Select, request.Cast)
	}
	if all := (Link{}).Request(OpRows).Select; all != nil {
		t.Errorf("no select gives %q; want nil, which is every column", all)
	}
}

func FuzzParseLink(f *testing.F) {
	for _, seed := range []string{"#table=t&view=rows&where=a+%3D+1", "#%zz", "#a=%252F&b%20=&c==", `#select="a,""b`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, fragment string) {
		link, err := ParseLink(fragment)
		if err != nil {
			if CodeOf(err) != Invalid {
				t.Fatalf("error without a code: %v", err)
			}
			return
		}
		link.Request(OpRows)
		if again, err := ParseLink(link.Fragment()); err != nil || again != link {
			t.Fatalf("%q came back as %+v, %v", link.Fragment(), again, err)
		}
	})
}
