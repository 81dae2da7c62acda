// Drives the built command, which BTLUA names, as the VS Code extension starts it.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import process from "node:process";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { DebugClient } from "@vscode/debugadapter-testsupport";

/** @typedef {import("node:test").TestContext} Context */

const here = fileURLToPath(new URL(".", import.meta.url));
const mod = join(here, "mod");
const script = join(mod, "nodes", "courier.lua");
const [extension] = JSON.parse(readFileSync(join(here, "../vscode/package.json"), "utf8")).contributes.debuggers;
const btlua = process.env.BTLUA ?? extension.runtime;
const options = { timeout: 30_000 };

/** @param {string} word */
function lineThat(word) {
  return readFileSync(script, "utf8").split(/\r?\n/).findIndex((line) => line.endsWith(`-- ${word}`)) + 1;
}

/** @param {Context} t */
function scratch(t) {
  const dir = mkdtempSync(join(tmpdir(), "btlua-"));
  t.after(() => rmSync(dir, { recursive: true }));
  return dir;
}

/**
 * Launches as an editor does, and keeps the run waiting for configurationDone.
 * @param {Context} t
 * @param {{ args: string[], cwd: string }} configuration
 */
async function launch(t, configuration) {
  const client = new DebugClient(btlua, extension.runtimeArgs[0], extension.type, undefined, true);
  client.defaultTimeout = options.timeout;
  const session = { client, output: "" };
  client.on("output", (event) => (session.output += event.body.output));
  await client.start();
  t.after(() => client.stop());
  const initialized = client.waitForEvent("initialized");
  const { body: capabilities } = await client.initializeRequest();
  await Promise.all([initialized, client.send("launch", configuration)]);
  const filters = (capabilities?.exceptionBreakpointFilters ?? []).filter((f) => f.default).map((f) => f.filter);
  await client.setExceptionBreakpointsRequest({ filters });
  return session;
}

/**
 * @param {DebugClient} client
 * @param {number[]} lines
 */
async function breakAt(client, lines, path = script) {
  const { body } = await client.setBreakpointsRequest({ source: { path }, breakpoints: lines.map((line) => ({ line })) });
  assert.deepEqual(body.breakpoints.map((b) => b.verified), lines.map(() => true));
}

/**
 * Sends a request, and tells where the run stops after it.
 * @param {DebugClient} client
 * @param {() => Promise<unknown>} request
 */
async function stopAfter(client, request) {
  const [{ body }] = await Promise.all([client.waitForEvent("stopped"), request()]);
  const [frame] = (await client.stackTraceRequest({ threadId: body.threadId })).body.stackFrames;
  return { reason: body.reason, text: body.text, threadId: body.threadId, frame };
}

/**
 * Opens a frame's locals, and then each table on the way to a value.
 * @param {DebugClient} client
 * @param {number} frameId
 * @param {string[]} names
 */
async function local(client, frameId, ...names) {
  const { scopes } = (await client.scopesRequest({ frameId })).body;
  let found = { value: "", variablesReference: scopes.find((scope) => scope.name === "Locals")?.variablesReference ?? 0 };
  for (const name of names) {
    const { variables } = (await client.variablesRequest({ variablesReference: found.variablesReference })).body;
    found = variables.find((v) => v.name === name) ?? assert.fail(`no ${name} among ${variables.map((v) => v.name)}`);
  }
  return found.value;
}

test("it stops, reads a table, and steps across a wait in the same agent", options, async (t) => {
  const session = await launch(t, { args: ["run", ".", "--agents", "3", "--frames", "120"], cwd: mod });
  const { client } = session;
  await breakAt(client, [lineThat("waits")]);
  const before = await stopAfter(client, () => client.configurationDoneRequest());
  assert.deepEqual([before.reason, before.frame.source?.path, before.frame.line], ["breakpoint", script, lineThat("waits")]);
  assert.equal(await local(client, before.frame.id, "parcel", "owner"), "1");
  assert.equal(await local(client, before.frame.id, "parcel", "items", "[2]"), '"salt"');

  await breakAt(client, []);
  const after = await stopAfter(client, () => client.nextRequest({ threadId: before.threadId }));
  assert.deepEqual([after.reason, after.threadId, after.frame.line], ["step", before.threadId, lineThat("delivers")]);
  assert.equal(await local(client, after.frame.id, "parcel", "owner"), "1");
  const time = await client.evaluateRequest({ expression: "bt.time() >= 1", frameId: after.frame.id });
  assert.equal(time.body.result, "true");
});

test("it stops on an error in a replay, which still matches to its end", options, async (t) => {
  const recording = join(scratch(t), "bug.rec");
  spawnSync(btlua, ["run", mod, "--agents", "3", "--frames", "90", "--record", recording]);

  const session = await launch(t, { args: ["replay", recording, "."], cwd: mod });
  const { client } = session;
  const stop = await stopAfter(client, () => client.configurationDoneRequest());
  assert.deepEqual([stop.reason, stop.frame.line], ["exception", lineThat("fails")]);
  assert.match(stop.text, /attempt to index/);
  assert.equal(await local(client, stop.frame.id, "box", "label"), '"empty"');

  await Promise.all([client.waitForEvent("terminated"), client.continueRequest({ threadId: stop.threadId })]);
  assert.match(session.output, /\(90 frames\), just as recorded/);
});

test("each entry of a new mod's launch file reaches a breakpoint", options, async (t) => {
  const village = join(scratch(t), "village");
  assert.equal(spawnSync(btlua, ["new", village]).status, 0);
  const { configurations } = JSON.parse(readFileSync(join(village, ".vscode", "launch.json"), "utf8"));
  assert.deepEqual(configurations, extension.initialConfigurations);
  const nodes = join(village, "nodes", "villager.lua");
  const line = readFileSync(nodes, "utf8").split("\n").findIndex((text) => text.includes("bt.wait(self.seconds)")) + 1;
  for (const configuration of configurations) {
    const { client } = await launch(t, { ...configuration, cwd: configuration.cwd.replace("${workspaceFolder}", village) });
    await breakAt(client, [line], nodes);
    const { frame } = await stopAfter(client, () => client.configurationDoneRequest());
    assert.deepEqual([frame.source?.path, frame.line], [nodes, line]);
  }
});
