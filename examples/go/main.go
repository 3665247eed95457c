// Orchestrator applies a configuration of files and folders: nigari evaluates it, and calls back for each instance
// as soon as all that the instance requires is there.
//
//	go run . ../site "$(mktemp -d)"
package main

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"time"
)

type object = map[string]any

type request struct {
	Type   string
	Config value
}

type plan struct {
	Resources   []struct{ Address, Outcome string }
	Diagnostics []struct {
		Severity, Summary, Detail string
		Range                     struct {
			Filename string
			Start    struct{ Line int }
		}
	}
}

// A disk is the provider. No path leads out of its root.
type disk struct{ root *os.Root }

func (d disk) handle(method string, params json.RawMessage) (any, error) {
	var r request
	if err := json.Unmarshal(params, &r); err != nil {
		return nil, err
	}
	if method == "schema" {
		return schema(r.Type)
	}
	attributes, err := d.create(r)
	if err != nil {
		problem := object{"severity": "error", "summary": "Cannot create it", "detail": err.Error(), "path": []any{"path"}}
		return object{"diagnostics": []any{problem}}, nil
	}
	return object{"attributes": object{"json": attributes}}, nil
}

func schema(resourceType string) (any, error) {
	required, computed := object{"type": "string", "required": true}, object{"type": "string", "computed": true}
	switch resourceType {
	case "": // the provider's own configuration
		return object{}, nil
	case "disk_folder":
		return object{"attributes": object{"path": required}}, nil
	case "disk_file":
		return object{"attributes": object{"path": required, "content": required, "revision": computed}}, nil
	}
	return nil, fmt.Errorf("there is no resource type %s", resourceType)
}

// create gives the attributes that only the provider knows.
func (d disk) create(r request) (object, error) {
	path, _ := r.Config.text("path")
	content, isFile := r.Config.text("content")
	if !isFile {
		return object{}, d.root.MkdirAll(path, 0o755)
	}
	revision := fmt.Sprintf("%.6x", sha256.Sum256([]byte(content)))
	return object{"revision": revision}, d.root.WriteFile(path, []byte(content), 0o644)
}

func apply(configuration, folder string, out io.Writer) (err error) {
	root, err := os.OpenRoot(folder)
	if err != nil {
		return err
	}
	defer root.Close()
	nigari, err := startServer("nigari", disk{root}.handle)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, nigari.close()) }()

	if err := nigari.call("initialize", object{"protocol_version": 1}, &object{}); err != nil {
		return err
	}
	options := object{
		"directory": configuration,
		"phase":     "apply",
		"clock":     time.Now().Unix(),
		"callbacks": []string{"schema", "resolve"},
	}
	var applied plan
	if err := nigari.call("plan", object{"evaluation": "site", "options": options}, &applied); err != nil {
		return err
	}
	for _, instance := range applied.Resources {
		fmt.Fprintf(out, "%s: %s\n", instance.Address, instance.Outcome)
	}
	for _, it := range applied.Diagnostics {
		if it.Severity == "error" {
			err = errors.Join(err, fmt.Errorf("%s:%d: %s: %q", it.Range.Filename, it.Range.Start.Line, it.Summary, it.Detail))
		}
	}
	return err
}

func main() {
	if len(os.Args) != 3 {
		fmt.Fprintln(os.Stderr, "usage: orchestrator CONFIGURATION FOLDER")
		os.Exit(2)
	}
	if err := apply(os.Args[1], os.Args[2], os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}
