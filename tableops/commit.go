package tableops

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/apache/iceberg-go/catalog"
	"github.com/apache/iceberg-go/catalog/rest"
	"github.com/apache/iceberg-go/table"

	"github.com/bergscope/bergscope/inspectcore/api"
)

const (
	// maxAttempts bounds how often one change is planned.
	maxAttempts = 12
	// maxUnanswered bounds the attempts whose outcome the catalog does not tell.
	maxUnanswered = 3
	firstPause    = 20 * time.Millisecond
	longestPause  = 2 * time.Second
	commitTimeout = 2 * time.Minute
)

// change is a commit that is ready to send. It applies only while the current
// snapshot is the one it was planned on.
type change struct {
	snapshotID   int64           // becomes current
	added        *table.Snapshot // nil in a rollback
	requirements []table.Requirement
	discard      func() // deletes the change's files
	// timesCurrent is how often a rollback's snapshot had been current before.
	timesCurrent int
}

// landedIn reports whether the table shows the change, whatever has followed it.
func (c *change) landedIn(now *table.Table) bool {
	if c.added != nil {
		return now.SnapshotByID(c.snapshotID) != nil
	}
	return now.CurrentSnapshot() != nil && now.CurrentSnapshot().SnapshotID == c.snapshotID || timesCurrent(now, c.snapshotID) > c.timesCurrent
}

func timesCurrent(t *table.Table, snapshotID int64) (times int) {
	for entry := range t.Metadata().SnapshotLogs() {
		if entry.SnapshotID == snapshotID {
			times++
		}
	}
	return times
}

// commit plans a change on the newest version and commits it, planning again
// whenever another writer gets in between. It returns the change that landed.
// A nil change commits nothing.
func (t *Table) commit(ctx context.Context, plan func(*version) (*change, error)) (_ *change, err error) {
	// A request with no answer may still be on its way, so its files stay. Trying again
	// is safe: attempts that require the same current snapshot cannot both land.
	var unanswered []*change
	defer func() {
		if err != nil && unanswered != nil {
			err = api.Errorf(api.Unavailable, "the commit got no answer, so it may or may not have happened: %w", err).In(t.name).
				Try("Nothing was deleted. Run the command again when the catalog is back: it repeats nothing that is done.")
		}
	}()
	for attempt := 1; ; attempt++ {
		base, err := t.newest(ctx)
		if err != nil {
			return nil, err
		}
		if i := slices.IndexFunc(unanswered, func(c *change) bool { return c.landedIn(base.Table) }); i >= 0 {
			return unanswered[i], nil
		}
		c, err := plan(base)
		if c == nil || err != nil {
			return nil, err
		}
		if err := ctx.Err(); err != nil {
			c.discard()
			return nil, api.AsError(err)
		}
		outcome, err := t.send(ctx, base, c)
		switch outcome {
		case committed:
			return c, nil
		case refused:
			c.discard()
			return nil, t.failure(err, "the commit was refused", "Remove the cause and run the command again.")
		case overtaken:
			if c.discard(); attempt >= maxAttempts {
				return nil, api.Errorf(api.Conflict, "other writers committed first, %d times in a row", attempt).In(t.name).
					Try("Run the command again when the table is quieter; for an upsert, a smaller --batch-rows helps too.")
			}
		case notYet, unknown:
			if unanswered = append(unanswered, c); outcome == unknown || len(unanswered) == maxUnanswered {
				return nil, err
			}
		}
		select {
		case <-ctx.Done():
			return nil, api.AsError(ctx.Err())
		case <-time.After(rand.N(min(firstPause<<attempt, longestPause))):
		}
	}
}

type outcome int

const (
	committed outcome = iota
	overtaken         // another commit came first
	refused           // for a reason that will not pass
	notYet            // no answer, and the table does not show the change
	unknown           // no answer, and the table cannot be seen
)

// send commits a change and, if that seems to fail, looks at the table to see what happened.
func (t *Table) send(ctx context.Context, base *version, c *change) (outcome, error) {
	// Once sent, a commit is seen through, so that an interrupt leaves no doubt.
	patient := func() (context.Context, context.CancelFunc) {
		return context.WithTimeout(context.WithoutCancel(ctx), commitTimeout)
	}
	sending, cancel := patient()
	defer cancel()
	requirements, updates := c.request(base)
	_, _, err := t.catalog.CommitTable(sending, t.identifier, requirements, updates)
	if err == nil {
		return committed, nil
	}
	looking, cancel := patient()
	defer cancel()
	now, loadErr := t.catalog.LoadTable(looking, t.identifier)
	// A folder's commit is over when it returns; a request may outlive its connection.
	over := t.folder != nil || errors.Is(err, rest.ErrBadRequest) || isDenied(err) || errors.Is(err, catalog.ErrNoSuchTable) ||
		errors.Is(err, rest.ErrEndpointNotSupported) // a read-only catalog, to which nothing was sent
	switch {
	case loadErr != nil:
		return unknown, err
	case c.landedIn(now): // even after a conflict: a proxy may have sent it twice
		return committed, nil
	case errors.Is(err, table.ErrCommitFailed), over && now.MetadataLocation() != base.MetadataLocation():
		return overtaken, err
	case over:
		return refused, err
	}
	return notYet, err
}

func isDenied(err error) bool {
	return errors.Is(err, rest.ErrForbidden) || errors.Is(err, rest.ErrUnauthorized) || errors.Is(err, rest.ErrAuthorizationExpired)
}

func (c *change) request(base *version) (requirements []table.Requirement, updates []table.Update) {
	var current *int64
	if snapshot := base.CurrentSnapshot(); snapshot != nil {
		current = &snapshot.SnapshotID
	}
	requirements = append(c.requirements, table.AssertRefSnapshotID(table.MainBranch, current))
	if base.reader.Meta.UUID != "" {
		requirements = append(requirements, table.AssertTableUUID(base.Metadata().TableUUID()))
	}
	if c.added != nil {
		updates = append(updates, table.NewAddSnapshotUpdate(c.added))
	}
	main := base.reader.Meta.Refs[table.MainBranch] // setting a ref replaces its retention
	return requirements, append(updates, table.NewSetSnapshotRefUpdate(table.MainBranch, c.snapshotID, table.BranchRef,
		orZero(main.MaxRefAgeMs), orZero(main.MaxSnapshotAgeMs), orZero(main.MinSnapshotsToKeep)))
}

func orZero[T any](p *T) (value T) {
	if p != nil {
		return *p
	}
	return value
}
