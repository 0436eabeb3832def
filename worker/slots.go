package worker

import (
	temporalworker "go.temporal.io/sdk/worker"

	"github.com/tidings-fetch/tidings/internal/stack"
)

// newTuner gives a worker fixed numbers of slots. Local activities get as many as workflow tasks.
func newTuner(slots, activitySlots int) temporalworker.WorkerTuner {
	fixed, _ := temporalworker.NewFixedSizeTuner(temporalworker.FixedSizeTunerOptions{ // it refuses no number
		NumWorkflowSlots: slots, NumLocalActivitySlots: slots, NumActivitySlots: activitySlots,
	})
	return tuner{fixed}
}

type tuner struct{ temporalworker.WorkerTuner }

func (t tuner) GetWorkflowTaskSlotSupplier() temporalworker.SlotSupplier {
	return workflowSlots{t.WorkerTuner.GetWorkflowTaskSlotSupplier()}
}

type workflowSlots struct{ temporalworker.SlotSupplier }

// MarkSlotUsed is the first call in a task's new goroutine, and so the place to grow its stack.
func (s workflowSlots) MarkSlotUsed(info temporalworker.SlotMarkUsedInfo) {
	stack.Grow()
	s.SlotSupplier.MarkSlotUsed(info)
}
