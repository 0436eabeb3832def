//go:build !slim

package embedded

// These optimizations depend on Temporal's internals. An upgrade could undo one and break nothing else.

import (
	"maps"
	"runtime/pprof"
	"strconv"
	"strings"
	"testing"

	"go.temporal.io/server/common/log"
	"go.temporal.io/server/common/metrics"
	temporalsql "go.temporal.io/server/common/persistence/sql"
	"go.temporal.io/server/common/persistence/sql/sqlplugin"
	"go.temporal.io/server/common/resolver"

	"github.com/tidings-fetch/tidings/internal/testing/testkit"
)

func newStorage(t *testing.T) *storage {
	t.Helper()
	data, err := openStorage(testConfig(t), newDamage(t.TempDir()))
	testkit.OK(t, err)
	t.Cleanup(data.close)
	return data
}

func cachedStatements(t *testing.T, db *database) (cached map[string]statement) {
	t.Helper()
	conn := testkit.Must(db.Conn(t.Context()))
	defer func() { _ = conn.Close() }()
	testkit.OK(t, conn.Raw(func(driverConn any) error {
		if caching, ok := driverConn.(*cachingConn); ok {
			cached = maps.Clone(caching.statements)
		}
		return nil
	}))
	return cached
}

func TestTheServersStatementsAreCompiledOnce(t *testing.T) {
	db := newStorage(t).state
	// Each service opens its store like this.
	plugin := testkit.Must(temporalsql.NewSQLDB(sqlplugin.DbKindMain, db.config,
		resolver.NewNoopResolver(), log.NewNoopLogger(), metrics.NoopMetricsHandler))
	readAndWrite := func() map[string]statement {
		testkit.Must(plugin.RangeSelectFromTimerTasks(t.Context(), sqlplugin.TimerTasksRangeFilter{PageSize: 1}))
		tx := testkit.Must(plugin.BeginTx(t.Context()))
		testkit.Must(tx.RangeDeleteFromTimerTasks(t.Context(), sqlplugin.TimerTasksRangeFilter{}))
		testkit.OK(t, tx.Commit())
		return cachedStatements(t, db)
	}
	before, first, second := cachedStatements(t, db), readAndWrite(), readAndWrite()
	testkit.Same(t, "statements added to the cache, with BEGIN and COMMIT", len(first)-len(before), 4)
	if !maps.Equal(first, second) {
		t.Error("a statement was compiled again")
	}
}

func TestTheStatementCacheIsBounded(t *testing.T) {
	db := newStorage(t).state
	for i := range maxStatements + 1 {
		testkit.Must(db.Exec("SELECT " + strconv.Itoa(i)))
	}
	if n := len(cachedStatements(t, db)); n > maxStatements {
		t.Errorf("%d statements are cached", n)
	}
}

func TestOnlyTheUsedVisibilityIndexesExist(t *testing.T) {
	var names string
	testkit.OK(t, newStorage(t).visibility.QueryRow(`SELECT group_concat(name, ' ' ORDER BY name) FROM sqlite_schema
		WHERE type = 'index' AND tbl_name = 'executions_visibility' AND sql IS NOT NULL`).Scan(&names))
	testkit.Same(t, "indexes", names, "by_keyword_01 by_keyword_02 by_status by_workflow_id by_workflow_type default_idx")
}

// This covers the calls from the client to the frontend and those between the services.
func TestAWorkflowRunsWithoutAGRPCConnection(t *testing.T) {
	connected := func() bool {
		var stacks strings.Builder
		testkit.OK(t, pprof.Lookup("goroutine").WriteTo(&stacks, 1))
		return strings.Contains(stacks.String(), "transport.(*http2Server)")
	}
	testkit.Eventually(t, "the connections of earlier tests are closed", func() bool { return !connected() })

	s := start(t, testConfig(t))
	c := dial(t, s.Address(), s.DialOptions()...)
	work(t, c, echoSignal, exclaim)
	begin(t, c, "a")
	finish(t, c, "a")
	testkit.Same(t, "a connection is open after in-process calls", connected(), false)

	dial(t, s.Address())
	testkit.Same(t, "a connection is open after a call over TCP", connected(), true)
}
