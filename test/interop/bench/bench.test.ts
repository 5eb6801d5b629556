import { expect, test } from "vitest";
import { npmRun } from "../../support/command.ts";

test("at its smallest, the benchmark takes every measure on both sides, and compares them", async () => {
  const sizes = "--rounds 1 --pods 4 --deployments 2 --samples 1 --rest-seconds 1";
  const { code, stdout, stderr } = await npmRun("bench", sizes.split(" "));
  expect(code, stderr).toBe(0);
  const judged = [...stdout.matchAll(/^\| (.*?) +\| \d.*\| \d.*\| \S+x +\| [\d.]+x: (?:met|MISSED) +\|$/gm)];
  expect(judged.map(([, label]) => label)).toEqual([
    "Memory just after the start",
    "3 Pods seen",
    "3 Pods available",
    "4 Pods seen",
    "4 Pods available",
    "ReplicaSet status writes meanwhile",
    "Rolling update of 4",
    "Job of 4 Pods complete",
    "2 Deployments of 5 available",
    "A new cluster, until it has Pods",
    "CPU at rest",
  ]);
});

test("the bare program replays a recorded trace to its end", async () => {
  const sizes = "--floor --side plimsoll --rounds 1 --pods 4 --deployments 2 --samples 1";
  const { code, stdout, stderr } = await npmRun("bench", sizes.split(" "));
  expect(code, stderr).toBe(0);
  expect(stdout).toMatch(/^\| 2 Deployments of 5 available +\| \S+ ms +\| \S+ ms +\| \S+x +\|$/m);
});
