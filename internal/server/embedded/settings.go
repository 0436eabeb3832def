//go:build !slim

package embedded

import (
	"time"

	"go.temporal.io/server/common/cluster"
	"go.temporal.io/server/common/config"
	dc "go.temporal.io/server/common/dynamicconfig"
)

const (
	clusterName = "active"
	retention   = 3 * 24 * time.Hour // of closed runs
	unlimited   = 1_000_000          // calls a second
)

func serverConfig(address string, data *storage) *config.Config {
	return &config.Config{
		Persistence: config.Persistence{
			// SQLite has one writer, so more shards would only add queues to poll.
			NumHistoryShards: 1,
			DefaultStore:     "state",
			VisibilityStore:  "visibility",
			DataStores: map[string]config.DataStore{
				"state":      {SQL: data.state.config},
				"visibility": {SQL: data.visibility.config},
			},
		},
		ClusterMetadata: &cluster.Config{
			FailoverVersionIncrement: 10,
			MasterClusterName:        clusterName,
			CurrentClusterName:       clusterName,
			ClusterInformation: map[string]cluster.ClusterInformation{
				clusterName: {Enabled: true, InitialFailoverVersion: 1, RPCAddress: address},
			},
		},
	}
}

// settings are the departures from Temporal's defaults, which suit a cluster shared by many tenants.
var settings = dc.StaticClient{
	// The server would otherwise report to its makers once a day.
	dc.EnableServerVersionCheck.Key(): false,

	// Partitions spread a queue over machines; on one they only forward tasks to each other.
	dc.MatchingNumTaskqueueReadPartitions.Key():  1,
	dc.MatchingNumTaskqueueWritePartitions.Key(): 1,

	// This decides the memory. It need only span the seconds between a workflow task and the
	// expiry of its timeouts, since most workflows then sleep for hours.
	dc.HistoryCacheHostLevelMaxSize.Key(): 1000,

	// Each worker keeps a stack, and one SQLite connection serves them all. The default is 512 of each.
	dc.TimerProcessorSchedulerWorkerCount.Key():                  16,
	dc.TransferProcessorSchedulerWorkerCount.Key():               32,
	dc.VisibilityProcessorSchedulerWorkerCount.Key():             4,
	dc.MemoryTimerProcessorSchedulerWorkerCount.Key():            4,
	dc.ArchivalProcessorSchedulerWorkerCount.Key():               1,
	dc.ReplicationProcessorSchedulerWorkerCount.Key():            1,
	dc.ReplicationLowPriorityProcessorSchedulerWorkerCount.Key(): 1,

	// A history on its way to a worker is decoded once, by the frontend, not at every hop.
	dc.SendRawHistoryBetweenInternalServices.Key(): true,
	dc.SendRawHistoryBytesToMatchingService.Key():  true,

	// No timer fires sooner than this after it is set. The default is a second.
	dc.TimerProcessorMaxTimeShift.Key(): 100 * time.Millisecond,
	// Timers are then read ten times as often, which would use up the default of 20 reads a second.
	dc.TimerProcessorMaxPollRPS.Key(): 1000,
	// The wait for the next timer does not notice a suspend or a clock that is set forward. The default is 5 minutes.
	dc.TimerProcessorMaxPollInterval.Key(): 10 * time.Second,

	// To protect other tenants, a busy one's tasks are handed to a second reader, which gets only the
	// reads that the first leaves over. Its timers then fire many seconds late.
	dc.TimerQueueMaxReaderCount.Key():         1,
	dc.TransferQueueMaxReaderCount.Key():      1,
	dc.VisibilityQueueMaxReaderCount.Key():    1,
	dc.QueueReaderStuckCriticalAttempts.Key(): 0,

	// A queue pauses once it holds 10,000 tasks, and lets go of finished ones only at this interval.
	// The default of 30 s would cap it near 330 tasks a second, and a check makes three.
	dc.TimerProcessorUpdateAckInterval.Key():      3 * time.Second,
	dc.TransferProcessorUpdateAckInterval.Key():   3 * time.Second,
	dc.VisibilityProcessorUpdateAckInterval.Key(): 3 * time.Second,

	// The only tenant should be slowed by the machine, not refused by a quota.
	dc.FrontendRPS.Key():                                  unlimited,
	dc.FrontendMaxNamespaceRPSPerInstance.Key():           unlimited,
	dc.FrontendMaxNamespaceVisibilityRPSPerInstance.Key(): unlimited,
	// Zero takes the limiter out of the path.
	dc.FrontendPersistenceMaxQPS.Key(): 0,
	dc.HistoryPersistenceMaxQPS.Key():  0,
	dc.MatchingPersistenceMaxQPS.Key(): 0,

	// Bookkeeping on every call, for load shedding and replication, neither of which happens here.
	dc.PersistenceHealthSignalMetricsEnabled.Key():     false,
	dc.PersistenceHealthSignalAggregationEnabled.Key(): false,
	dc.HistoryHealthSignalMetricsEnabled.Key():         false,
	dc.EnableTransitionHistory.Key():                   false,
	// Recent events are cached for replication only. Zero means the smallest cache.
	dc.XDCCacheMaxSizeBytes.Key(): 0,
	// Each event would be searched for payloads that are stored elsewhere.
	dc.ExternalPayloadsEnabled.Key(): false,
	// The framework under standalone activities and Nexus adds a tree to every workflow's state.
	dc.EnableChasm.Key(): false,

	// The operator may shorten the retention at will, and one small server has no load to spread.
	dc.NamespaceMinRetentionLocal.Key():   time.Second,
	dc.RetentionTimerJitterDuration.Key(): time.Second,

	// There is no system worker, so history closes a parent's children itself.
	dc.EnableParentClosePolicyWorker.Key(): false,
}
