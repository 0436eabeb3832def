package workflows

import (
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/tidings-fetch/tidings/internal/contract"
)

var (
	hostAttribute   = temporal.NewSearchAttributeKeyKeyword(contract.AttributeHost)
	statusAttribute = temporal.NewSearchAttributeKeyKeyword(contract.AttributeStatus)
	nameAttribute   = temporal.NewSearchAttributeKeyKeyword(contract.AttributeName)
)

// attributes are a feed's search attributes, apart from its name.
type attributes struct {
	host   string
	status contract.Status
}

// inheritedAttributes are those that the run began with.
func inheritedAttributes(ctx workflow.Context) attributes {
	inherited := workflow.GetTypedSearchAttributes(ctx)
	host, _ := inherited.GetKeyword(hostAttribute)
	status, _ := inherited.GetKeyword(statusAttribute)
	return attributes{host, contract.Status(status)}
}

// shownName is the feed's name as the search attribute has it. An unknown attribute would block the workflow,
// so activities give a name only if the namespace has it. No result in an older history has one, so this needs no version.
type shownName string

// show sets the name if it has changed, in one event with any other updates.
func (shown *shownName) show(ctx workflow.Context, name string, updates ...temporal.SearchAttributeUpdate) error {
	if name == "" {
		// The next run would inherit the attribute, and could not start if it has been removed from the namespace.
		delete(workflow.GetInfo(ctx).SearchAttributes.GetIndexedFields(), contract.AttributeName) //nolint:staticcheck // the typed attributes are a copy
	} else if name != string(*shown) || len(updates) > 0 {
		updates = append(updates, nameAttribute.ValueSet(name))
	}
	if *shown = shownName(name); len(updates) == 0 {
		return nil
	}
	return workflow.UpsertTypedSearchAttributes(ctx, updates...)
}

// showAttributes waits for a first check that is due, which brings the feed's title, and so saves an event.
func (f *feed) showAttributes(ctx workflow.Context) error {
	if f.state.FirstCheckDue {
		return nil
	}
	wanted := attributes{f.state.Host, f.state.Status}
	if f.shown == wanted {
		return f.name.show(ctx, f.state.FeedName)
	}
	f.shown = wanted
	return f.name.show(ctx, f.state.FeedName, hostAttribute.ValueSet(f.state.Host), statusAttribute.ValueSet(string(f.state.Status)))
}

// clearStatus is for a run that is about to close, since it would stay in the list of failing feeds for days.
// The runs of healthy feeds are too many to spend events on.
func (f *feed) clearStatus(ctx workflow.Context) error {
	if status := f.shown.status; status == "" || status == contract.StatusOK || workflow.GetVersion(ctx, "clear-status", workflow.DefaultVersion, 1) == workflow.DefaultVersion {
		return nil
	}
	return workflow.UpsertTypedSearchAttributes(ctx, statusAttribute.ValueUnset())
}
