package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// applied gives the folder that a configuration was applied in, what was printed, and the error.
func applied(t *testing.T, text string) (string, string, error) {
	configuration, folder := t.TempDir(), t.TempDir()
	if err := os.WriteFile(filepath.Join(configuration, "main.tf"), []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	err := apply(configuration, folder, &out)
	return folder, out.String(), err
}

func TestAResultDecidesLaterInstances(t *testing.T) {
	folder, _, err := applied(t, `
		resource "disk_folder" "top" { path = "top" }
		resource "disk_file" "page" {
		  path    = "${disk_folder.top.path}/page"
		  content = "abc"
		}
		resource "disk_file" "copy" {
		  for_each = toset([disk_file.page.revision])
		  path     = "${disk_file.page.path}.${each.key}"
		  content  = upper(disk_file.page.content)
		}`)
	if err != nil {
		t.Fatal(err)
	}
	if content, err := os.ReadFile(filepath.Join(folder, "top/page.ba7816bf8f01")); string(content) != "ABC" {
		t.Fatalf("the copy holds %q: %v", content, err)
	}
}

func TestAFailureIsPlacedAtItsArgumentAndTheRestIsApplied(t *testing.T) {
	_, printed, err := applied(t, `resource "disk_folder" "good" { path = "a" }
		resource "disk_folder" "bad" {
		  path = "../outside"
		}`)
	if err == nil || !strings.HasPrefix(err.Error(), "main.tf:3: Cannot create it") {
		t.Fatalf("the error is %v", err)
	}
	if printed != "disk_folder.bad: failed\ndisk_folder.good: resolved\n" {
		t.Fatalf("it printed %q", printed)
	}
}

func TestTheSiteApplies(t *testing.T) {
	var out strings.Builder
	if err := apply("../site", t.TempDir(), &out); err != nil || !strings.Contains(out.String(), "resolved") {
		t.Fatal(err, out.String())
	}
}

func TestEachKindOfValueIsRead(t *testing.T) {
	nigari, err := startServer("nigari", nil)
	if err != nil {
		t.Fatal(err)
	}
	defer nigari.close()
	var answer struct{ Value json.RawMessage }
	expression := `{ a = [-1.5, 7, true, null, uuid()], b = toset(["x"]), c = {} }`
	if err := nigari.call("language/evaluate", object{"expression": expression}, &answer); err != nil {
		t.Fatal(err)
	}
	var read value
	if err := json.Unmarshal(answer.Value, &read); fmt.Sprint(read.data) != "map[a:[-1.5 7 true <nil> {}] b:[x] c:map[]]" {
		t.Fatal(read.data, err)
	}
}
