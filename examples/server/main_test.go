package main

import (
	"archive/zip"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"testing/fstest"
)

// serverLog has the records of a run.
type serverLog []map[string]any

func run(t *testing.T, paths ...string) (log serverLog) {
	t.Helper()
	uploads, err := readUploads(paths)
	if err != nil {
		t.Fatal(err)
	}
	var out bytes.Buffer
	if err := serve(slog.New(slog.NewJSONHandler(&out, nil)), uploads); err != nil {
		t.Fatal(err)
	}
	t.Log(&out)
	for d := json.NewDecoder(&out); d.More(); {
		var record map[string]any
		if err := d.Decode(&record); err != nil {
			t.Fatal(err)
		}
		log = append(log, record)
	}
	return log
}

// expect checks some fields of a room's records that have a message, or a level. Room 0 is the server.
func (log serverLog) expect(t *testing.T, room int, kind string, fields []string, want ...string) {
	t.Helper()
	var got []string
	for _, record := range log {
		if in, _ := record["room"].(float64); int(in) == room && (record["msg"] == kind || record["level"] == kind) {
			var values []any
			for _, field := range fields {
				values = append(values, record[field])
			}
			got = append(got, fmt.Sprint(values))
		}
	}
	if !slices.Equal(got, want) {
		t.Errorf("room %d, %s %v: got %v, want %v", room, kind, fields, got, want)
	}
}

func upload(t *testing.T, name, script string) (path string) {
	t.Helper()
	var data bytes.Buffer
	w := zip.NewWriter(&data)
	path = filepath.Join(t.TempDir(), name+".zip")
	err := errors.Join(w.AddFS(fstest.MapFS{"nodes/main.lua": {Data: []byte(script)}}), w.Close())
	if err := errors.Join(err, os.WriteFile(path, data.Bytes(), 0o600)); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestEveryRoomOutlivesTheSampleUploads(t *testing.T) {
	log := run(t)
	log.expect(t, 0, "upload left out", []string{"upload", "code"}, "[broken syntax]")
	// A coin for each step, and the tip. The first to leave moves the last in storage.
	paid := []string{"[1 113]", "[2 114]", "[3 115]", "[4 116]"}
	for room := 1; room <= rooms; room++ {
		log.expect(t, room, "ERROR", []string{"mod", "code"}, "[endless overrun]")
		log.expect(t, room, "switching off", []string{"mod"}, "[endless]")
		log.expect(t, room, "clocked off", []string{"courier", "coins"}, paid[:room+1]...)
		log.expect(t, room, "figures", []string{"mod", "errors", "quarantines", "off"},
			"[base 0 0 false]", "[endless 1 1 true]", "[tips 0 0 false]")
		log.expect(t, room, "room closed", []string{"still_out"}, "[0]")
	}
}

func TestZipsOnDiskHaveTheLimitsOfUploads(t *testing.T) {
	log := run(t,
		upload(t, "double", `bt.on("delivered", function(d) d.pay = d.pay * 2 end)`),
		upload(t, "slow", `for _ = 1, 1e6 do end`), // within the default limits
		upload(t, baseMod, ``))
	log.expect(t, 0, "upload left out", []string{"upload", "code"}, "[slow overrun]", "[base#2 duplicate]")
	log.expect(t, 1, "clocked off", []string{"courier", "coins"}, "[1 26]", "[2 28]")
}

func TestARoomClosesThoughNoCourierFindsAPath(t *testing.T) {
	log := run(t, upload(t, "lost", `bt.on("agent_added", function(e) e.agent.pawn.courier.at = { 3, 0 } end)`))
	log.expect(t, 1, "ERROR", []string{"msg"})
	log.expect(t, 1, "room closed", []string{"frames", "still_out"}, "[600 2]")
}

func TestThereIsNoPathOutOfTownOrForACancelledCall(t *testing.T) {
	for _, to := range []Point{{X: 3}, {X: -1}, {X: 0.5}, {Y: 1e300}, {X: math.NaN()}} {
		if path, err := shortestPath(t.Context(), Point{}, to); err == nil {
			t.Errorf("to %v: %v", to, path)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if path, err := shortestPath(ctx, Point{}, depot); err == nil {
		t.Errorf("cancelled: %v", path)
	}
}
