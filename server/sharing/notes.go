package sharing

import (
	"fmt"
	"slices"
	"time"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/server/inventory"
	"github.com/bergscope/bergscope/server/storage"
)

func (m *maker) note(format string, args ...any) {
	m.notes = append(m.notes, fmt.Sprintf(format, args...))
}

func (m *maker) describeExposure(files *inventory.Inventory) {
	selected := "snapshot " + m.grant.Snapshot
	manifestsOf, rowsOf := selected, selected
	if m.grant.AllSnapshots {
		manifestsOf = "every snapshot"
	}
	if m.options.AllSnapshots {
		rowsOf = "every snapshot"
	}
	m.note("Anyone with the link can read the metadata file, with the table's schemas, properties and history.")
	if len(files.Manifests) > 0 {
		m.note("They can read the manifests of %s, which hold file paths, partition values and column bounds: the least and greatest values in each file.", manifestsOf)
	}
	switch needsRows := slices.Contains([]api.View{api.ViewRows, api.ViewDiff, api.ViewBlame, api.ViewCheck}, m.link.View); {
	case m.grant.WithRows && len(files.Data) > 0:
		m.note("They can download the data and delete files of %s (%s), whole: every column, and any deleted rows that the files still hold.",
			rowsOf, api.Plural(len(files.Data), "file"))
	case needsRows && !m.grant.WithRows:
		m.note("They can read no data file, so the %s view will say that it needs rows.", m.link.View)
	default:
		m.note("They can read no data file.")
	}
	if comparing := m.link.View == api.ViewDiff || m.link.View == api.ViewBlame; comparing && m.grant.WithRows && !m.options.AllSnapshots {
		m.note("The %s view reads other snapshots too, and will say so unless all snapshots are shared.", m.link.View)
	}
	if faults := inventory.FaultNote(files.Faults); faults != "" {
		m.note("%s", faults)
	}
}

func (m *maker) describeExpiry(wanted time.Time, signed storage.Signed) {
	at := api.Time(m.grant.Expires.UnixMilli())
	switch {
	case signed.Temporary:
		m.note("It expires at %s at the latest. It was signed with temporary credentials, and stops working when they do.", at)
	case wanted.Sub(signed.Expires) > 5*time.Second:
		m.note("It expires at %s, sooner than asked, because the credentials or the store allow no longer.", at)
	default:
		m.note("It expires at %s. Only revoking the credentials that signed it ends it sooner.", at)
	}
}
