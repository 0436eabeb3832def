package main

import (
	"context"
	"fmt"
	"time"

	"github.com/dustin/go-humanize"
	"go.temporal.io/api/workflowservice/v1"

	"github.com/tidings-fetch/tidings/internal/testing/rig"
)

type fleet struct{ Workload }

// cost is that of one add or check.
type cost struct {
	ms []float64 // of the API, the worker, PostgreSQL and Temporal
	usage
}

// usage is what the databases count. Statements include BEGIN and COMMIT.
type usage struct{ statements, temporalStatements, temporalBytes, transitions float64 }

func (f *fleet) Run(l *lab) error {
	cluster, err := rig.StartCluster(".", l.dir, 0)
	if err != nil {
		return err
	}
	l.cleanup(cluster.Close)
	shared := []string{"--db", cluster.Postgres.URL(), "--temporal", cluster.Temporal.Address}
	server, err := l.serve(append(shared, "--pool", "interactive", "--pool", "admin")...)
	if err != nil {
		return err
	}
	// A real fleet has far more feeds than its workers keep in memory.
	worker, err := rig.StartWorker(l.binary, l.dir, append(shared, "--source-ip", "127.0.0.11", "--workflow-cache", fmt.Sprint(max(f.Feeds/4, 2)))...)
	if err != nil {
		return err
	}
	l.cleanup(worker.Kill)
	t, err := f.prepare(l, 1, &tidings{Serve: server, others: []*rig.Process{worker.Process, cluster.Postgres.Process, cluster.Temporal.Process}})
	if err != nil {
		return err
	}
	// Temporal is busy with its shards for a while. If that lasts, it is part of what a fleet pays.
	_ = awaitIdle("Temporal to settle", t.processes(), 200, 30*time.Second)
	fmt.Println("| Operation | API, ms | Worker, ms | PostgreSQL, ms | Temporal, ms | Store's statements | Temporal's statements | State transitions |")
	fmt.Println("|---|---|---|---|---|---|---|---|")
	c, err := measureCost(cluster, "add", f.Feeds, trials{t}.addAll)
	for i := 0; i < len(phases) && err == nil; i++ {
		c, err = measureCost(cluster, phases[i].name, f.Feeds*f.Rounds, func() ([][]float64, error) { return trials{t}.checkAll(phases[i]) })
	}
	if err != nil {
		return err
	}
	printSizes(c) // the last phase is the mix
	fmt.Printf("\nPeak memory: the worker %d MB, Temporal %d MB\n", worker.PeakMemory()>>20, cluster.Temporal.PeakMemory()>>20)
	return nil
}

// measureCost prints a row for work that has n pieces.
func measureCost(cluster *rig.Cluster, name string, n int, work func() ([][]float64, error)) (c cost, err error) {
	// Counting transitions takes statements of its own, and so comes first and last.
	transitions, err := countTransitions(cluster.Temporal)
	if err != nil {
		return c, err
	}
	before, err := readUsage(cluster.Postgres)
	if err != nil {
		return c, err
	}
	ms, err := work()
	if err != nil {
		return c, err
	}
	c.ms = ms[0]
	after, err := readUsage(cluster.Postgres)
	if err != nil {
		return c, err
	}
	after.transitions, err = countTransitions(cluster.Temporal)
	per := func(before, after float64) float64 { return (after - before) / float64(n) }
	c.usage = usage{
		per(before.statements, after.statements), per(before.temporalStatements, after.temporalStatements),
		per(before.temporalBytes, after.temporalBytes), per(transitions, after.transitions),
	}
	fmt.Printf("| %s | %.1f | %.1f | %.1f | %.1f | %.1f | %.0f | %.1f |\n", name, c.ms[0], c.ms[1], c.ms[2], c.ms[3], c.statements, c.temporalStatements, c.transitions)
	return c, err
}

func printSizes(c cost) {
	// An event is kept for the three days of retention after its run ends, which on average is half a day after the event.
	const checksADay, daysKept = 12, 3.5
	fmt.Println("\n| Feeds | Checks a second | Worker cores | PostgreSQL cores | Temporal cores | Statements a second | Transitions a second | Temporal's disk |")
	fmt.Println("|---|---|---|---|---|---|---|---|")
	for _, feeds := range []float64{1e5, 1e6, 1e7} {
		rate := feeds * checksADay / (24 * 3600)
		fmt.Printf("| %s | %.0f | %.2f | %.2f | %.2f | %.0f | %.0f | %s |\n", humanize.Commaf(feeds), rate, rate*c.ms[1]/1000, rate*c.ms[2]/1000, rate*c.ms[3]/1000,
			rate*(c.statements+c.temporalStatements), rate*c.transitions, humanize.Bytes(uint64(feeds*checksADay*daysKept*max(c.temporalBytes, 0))))
	}
}

func readUsage(postgres *rig.Postgres) (u usage, err error) {
	const calls = `SELECT coalesce(sum(calls), 0)::bigint FROM pg_stat_statements JOIN pg_database d ON d.oid = dbid WHERE `
	for total, query := range map[*float64]string{
		&u.statements:         calls + `datname = current_database()`,
		&u.temporalStatements: calls + `datname LIKE 'temporal%'`,
		&u.temporalBytes:      `SELECT sum(pg_database_size(oid))::bigint FROM pg_database WHERE datname LIKE 'temporal%'`,
	} {
		n, err := postgres.Number("CREATE EXTENSION IF NOT EXISTS pg_stat_statements", query)
		if err != nil {
			return u, err
		}
		*total = float64(n)
	}
	return u, nil
}

// countTransitions adds up the state transitions of all runs.
func countTransitions(temporal *rig.Temporal) (transitions float64, err error) {
	c, err := rig.Dial(temporal.Address)
	if err != nil {
		return 0, err
	}
	defer c.Close()
	ctx := context.Background()
	for request := new(workflowservice.ListWorkflowExecutionsRequest); ; {
		page, err := c.ListWorkflow(ctx, request)
		if err != nil {
			return 0, err
		}
		for _, run := range page.GetExecutions() {
			described, err := c.DescribeWorkflowExecution(ctx, run.GetExecution().GetWorkflowId(), run.GetExecution().GetRunId())
			if err != nil {
				return 0, err
			}
			transitions += float64(described.GetWorkflowExecutionInfo().GetStateTransitionCount())
		}
		if request.NextPageToken = page.GetNextPageToken(); len(request.NextPageToken) == 0 {
			return transitions, nil
		}
	}
}
