package e2e

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"syscall"
	"testing"

	"github.com/tidings-fetch/tidings/internal/testing/rig"
	"github.com/tidings-fetch/tidings/internal/testing/testkit"
)

// released is the commit that users run. .ci/run reads this line.
const released = "db9fa9473545df9db9a80740f13bde673eb8ff0a"

var upgradeFrom = flag.String("upgrade-from", released, "the git revision whose data and workflows must carry on under this checkout")

var errNoRevision = errors.New("git cannot give the revision to upgrade from")

var buildOld = sync.OnceValues(func() (string, error) {
	if prebuilt := os.Getenv("TIDINGS_TEST_OLD_BINARY"); prebuilt != "" {
		return prebuilt, nil
	}
	dir, archive := filepath.Join(buildDir, "old"), filepath.Join(buildDir, "old.tar")
	if out, err := exec.Command("git", "-C", testkit.Root(), "archive", "--prefix=old/", "--output", archive, *upgradeFrom).CombinedOutput(); err != nil {
		return "", fmt.Errorf("%w, %s: %w: %s", errNoRevision, *upgradeFrom, err, out)
	}
	if out, err := exec.Command("tar", "-xf", archive, "-C", buildDir).CombinedOutput(); err != nil {
		return "", fmt.Errorf("tar: %w: %s", err, out)
	}
	// A flag that reached the compiler would have the Temporal server compiled a second time.
	return rig.Build(dir, dir, "-buildvcs=false")
})

func oldBinary(t *testing.T) string {
	t.Helper()
	path, err := buildOld()
	if errors.Is(err, errNoRevision) && os.Getenv("CI") != "true" {
		t.Skip(err)
	}
	check(t, err)
	return path
}

func TestUpgradeOfASingleServer(t *testing.T) {
	t.Parallel()
	old := oldBinary(t)
	f := &fleet{server: newServer(t)}
	start := func(binary string) {
		f.Binary = binary
		check(t, f.Start("--public-url", f.URL))
		f.workflows = f.temporal()
	}
	start(old)
	in := populate(f)

	check(t, f.Stop(syscall.SIGTERM))
	start(binary(t))

	in.requireUnchanged()
	in.requireCarriesOn()
}

func TestUpgradeOfAFleet(t *testing.T) {
	t.Parallel()
	old := oldBinary(t)
	f := newFleet(t)
	f.Binary = old
	f.startAPI()
	workers := []*rig.Worker{f.startWorker(addressA), f.startWorker(addressB)}
	picky := f.follow("127.0.0.2")
	// A first task fails until Temporal knows the search attributes. Repeated by the other worker, a check would learn no route.
	f.awaitTimer(picky.WorkflowID)
	picky.answer(refuseFirst(picky.source))
	f.checkOnce(picky)
	accepted := picky.askedFrom()[1]
	in := populate(f)

	// The order that docs/operations.md gives: the API migrates the store under the old workers.
	check(t, f.Stop(syscall.SIGTERM))
	f.Binary = binary(t)
	f.startAPI()
	for _, w := range workers {
		w.Kill()
	}
	f.startWorker(addressA)
	f.startWorker(addressB)

	in.requireUnchanged()
	picky.site.Forget()
	f.checkOnce(picky)
	testkit.Same(t, "the addresses that a feed which refused one is asked from", picky.askedFrom(), []string{accepted})
	in.requireCarriesOn()
}
