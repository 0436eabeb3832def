package starter_test

import (
	"os/exec"
	"strings"
	"testing"
)

func TestAnAppCompilesNoneOfTheService(t *testing.T) {
	deps, err := exec.Command("go", "list", "-deps", ".").Output()
	if err != nil || !strings.Contains(string(deps), "go.temporal.io/sdk/client") {
		t.Fatalf("go list: %v\n%s", err, deps)
	}
	for dep := range strings.FieldsSeq(string(deps)) {
		ours := strings.Contains(dep, "tidings/internal/") && !strings.HasSuffix(dep, "/contract")
		if ours || strings.HasPrefix(dep, "go.temporal.io/server") {
			t.Errorf("starter imports %s", dep)
		}
	}
}
