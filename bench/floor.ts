// npm run bench -- --floor: how long the rollouts take a bare program that makes the same calls and commits.
import { setTimeout as sleep } from "node:timers/promises";
import { startReferenceCluster } from "../scripts/kubernetes/reference-cluster.ts";
import type { ApiClient } from "../src/cli/client/api-client.ts";
import { namespacePaths } from "../src/cli/client/namespace.ts";
import { startNodeAgent } from "../src/cli/client/node-agent.ts";
import { startServer } from "../test/support/server.ts";
import type { Options } from "./options.ts";
import { formatNumber, formatTable, summary } from "./report.ts";
import { timeCreation, timeMany, timeRollingUpdate } from "./rollout.ts";
import { count, type Sizes } from "./scenario.ts";
import { median, repeat } from "./statistics.ts";
import { type Step, TRACE_PATH, type Trace } from "./workers/protocol.ts";

/** So that the last alarms have ended when the trace is taken, and before the next measure starts. */
const SETTLE_MS = 1_500;
const STALLED_MS = 10 * 60_000;

/** A replay needs the same requests every time, so no name in it is random. Returns the times, as `labelsOf` names them. */
async function session(api: ApiClient, { samples, pods, deployments }: Sizes): Promise<number[]> {
  const [warmUp, small] = [namespacePaths("warm-up"), namespacePaths("small")];
  const [large, many] = [namespacePaths("large"), namespacePaths("many")];
  for (const { name } of [warmUp, small, large, many]) await api.create("/api/v1/namespaces", { metadata: { name } });
  const agent = startNodeAgent(api);
  try {
    await repeat(samples, 1, (index) => timeCreation(api, warmUp, `app-${index}`, 10));
    await sleep(SETTLE_MS);
    const runs = await repeat(samples, 1, (index) => timeCreation(api, small, `app-${index}`, 3));
    await sleep(SETTLE_MS);
    const { seenMs, availableMs } = await timeCreation(api, large, "app", pods);
    await sleep(SETTLE_MS);
    const rolledMs = await timeRollingUpdate(api, large, "app");
    await sleep(SETTLE_MS);
    const manyMs = await timeMany(api, many, deployments, 5);
    await sleep(SETTLE_MS);
    const smallMs = [median(runs.map((run) => run.seenMs)), median(runs.map((run) => run.availableMs))];
    return [...smallMs, seenMs, availableMs, rolledMs, manyMs];
  } finally {
    await Promise.race([agent.stop(), sleep(SETTLE_MS)]);
  }
}

function labelsOf({ pods, deployments }: Sizes): string[] {
  const large = [`${count(pods)} Pods seen`, `${count(pods)} Pods available`, `Rolling update of ${count(pods)}`];
  return ["3 Pods seen", "3 Pods available", ...large, `${count(deployments)} Deployments of 5 available`];
}

async function using<Result>(
  starting: Promise<{ api: ApiClient; stop(): Promise<void> }>,
  work: (api: ApiClient) => Promise<Result>,
): Promise<Result> {
  const { api, stop } = await starting;
  const stalled = sleep(STALLED_MS, undefined, { ref: false }).then(() => Promise.reject(new Error("it stalled")));
  return Promise.race([work(api), stalled]).finally(stop);
}

/** Each round records anew, because which calls are made depends a little on timing. */
export async function measureFloor({ rounds, sizes, sides }: Options): Promise<string> {
  const times: Record<"plimsoll" | "bare" | "kubernetes", number[][]> = { plimsoll: [], bare: [], kubernetes: [] };
  let trace: Trace = {};
  for (let round = 1; round <= rounds; round++) {
    console.error(`Round ${round} of ${rounds}: recording`);
    trace = await using(startServer({ entry: "bench/workers/recording.ts", tls: true }), async (api) => {
      await session(api, sizes);
      return api.get<Trace>(TRACE_PATH);
    });
    const runs = {
      plimsoll: () => using(startServer({ tls: true }), (api) => session(api, sizes)),
      bare: () =>
        using(startServer({ entry: "bench/workers/bare.ts", tls: true }), async (api) => {
          await api.update(TRACE_PATH, trace);
          return session(api, sizes);
        }),
      kubernetes: () => using(startReferenceCluster({ tuned: true }), (api) => session(api, sizes)),
    };
    const names = ["bare" as const, ...sides];
    for (const name of round % 2 === 1 ? names : names.toReversed()) {
      times[name].push(await runs[name]());
      console.error(`  ${name}: ${times[name].at(-1)?.map(formatNumber).join(", ")} ms`);
    }
  }
  const rows = labelsOf(sizes).map((label, index) => {
    const [ours = [], bare = [], theirs = []] = Object.values(times).map((all) => all.map((run) => run[index] ?? 0));
    const overBare = (values: number[]): string =>
      values.length > 0 ? `${formatNumber(median(values) / median(bare))}x` : "";
    return [label, summary(ours, "ms"), summary(bare, "ms"), summary(theirs, "ms"), overBare(ours), overBare(theirs)];
  });
  const header = ["Measure", "Plimsoll", "The bare program", "Kubernetes", "Plimsoll / bare", "Kubernetes / bare"];
  return `${formatTable(header, rows)}\n\n${describe(trace)}`;
}

function describe(trace: Trace): string {
  const steps = Object.values(trace).flat();
  const counted = (type: Step["type"]): string => count(steps.filter((step) => step.type === type).length);
  return `The last trace, with its warm-up, had ${counted("call")} calls, ${counted("write")} writes and ${counted("setAlarm")} alarms set.`;
}
