package main

import (
	"context"
	"fmt"
	"time"

	namespacepb "go.temporal.io/api/namespace/v1"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/tidings-fetch/tidings/internal/testing/rig"
)

type disk struct {
	Workload
	Steps int `default:"4" help:"How many times the rounds are run, with each retention."`
}

// Run stands in for days of checks by shortening the retention of closed runs from 3 days to 5 s.
func (d *disk) Run(l *lab) error {
	server, err := l.serve()
	if err != nil {
		return err
	}
	t, err := d.prepare(l, 1, &tidings{Serve: server})
	if err == nil {
		_, err = trials{t}.addAll()
	}
	if err != nil {
		return err
	}
	for step := range 2 * d.Steps {
		if step == d.Steps {
			fmt.Println("the retention is now 5 s")
			if err := setRetention(server.Temporal, 5*time.Second); err != nil {
				return err
			}
		}
		if _, err := (trials{t}).checkAll(phases[0]); err != nil {
			return err
		}
		stored, history, err := restart(l, server)
		if err != nil {
			return err
		}
		fmt.Printf("after %d checks: %d kB in the store, %d kB in Temporal\n", (step+1)*d.Feeds*d.Rounds, stored/1000, history/1000)
	}
	return nil
}

func setRetention(address string, retention time.Duration) error {
	c, err := rig.Dial(address)
	if err != nil {
		return err
	}
	defer c.Close()
	_, err = c.WorkflowService().UpdateNamespace(context.Background(), &workflowservice.UpdateNamespaceRequest{
		Namespace: client.DefaultNamespace, Config: &namespacepb.NamespaceConfig{WorkflowExecutionRetentionTtl: durationpb.New(retention)},
	})
	return err
}
