import { parseArgs } from "node:util";
import { wholeNumber } from "../src/cli/command-line.ts";
import type { Scenario, Sizes } from "./scenario.ts";
import { COMPARISON, ON_A_NETWORK } from "./scenarios/comparison.ts";
import { GROWTH } from "./scenarios/growth.ts";
import { SIDE_NAMES, type SideName } from "./sides.ts";
import { MODELLED_CALL_MS } from "./workers/protocol.ts";

export const USAGE = `npm run bench -- [FLAG...]

  --growth          Plimsoll alone at large sizes, in place of the comparison with tuned Kubernetes
  --scale           one cluster of 50,000 Pods on simulated nodes, in a heap of Cloudflare's size
  --network         Plimsoll alone, with ${MODELLED_CALL_MS} ms added to each call to an object: a model of a network
  --floor           the rollouts, beside a bare program that replays their calls and commits
  --serving         the requests a second of a Pod, beside those of the same Worker alone
  --judging         how soon a bad version is taken back, and how often the judge of canaries is wrong
  --measure A,B     only these: ${Object.keys(COMPARISON).join(", ")}; with --growth: ${Object.keys(GROWTH).join(", ")};
                    with --network: ${Object.keys(ON_A_NETWORK).join(", ")}
  --side NAME       only ${SIDE_NAMES.join(" or ")}
  --rounds N        each starts both sides afresh (5; with --growth or --network, 1)
  --pods N          of the large Deployment, and of the Job (1000); with --scale, of the cluster (50000)
  --nodes N         for --scale (1000)
  --deployments N   for "many" (200) and "crowd" (1000, of 20 Pods each)
  --samples N       repeats of a quick operation in each round (21; with --growth, 300)
  --rest-seconds N  to settle, and as long again to measure (20)
  --watchers N      for "crowd" (200)
  --clusters N      idle ones, for "neighbours" (200)`;

export interface Options {
  scale: boolean;
  network: boolean;
  floor: boolean;
  serving: boolean;
  judging: boolean;
  sides: SideName[];
  scenarios: [name: string, run: Scenario][];
  rounds: number;
  sizes: Sizes;
}

/** Undefined if the user asked for help. */
export function parseOptions(): Options | undefined {
  const text = { type: "string" } as const;
  const { values } = parseArgs({
    options: {
      help: { type: "boolean" },
      growth: { type: "boolean" },
      scale: { type: "boolean" },
      network: { type: "boolean" },
      floor: { type: "boolean" },
      serving: { type: "boolean" },
      judging: { type: "boolean" },
      measure: text,
      side: text,
      rounds: text,
      pods: text,
      nodes: text,
      deployments: text,
      samples: text,
      "rest-seconds": text,
      watchers: text,
      clusters: text,
    },
  });
  const {
    help,
    growth,
    scale = false,
    network = false,
    floor = false,
    serving = false,
    judging = false,
    measure,
    side,
    ...numbers
  } = values;
  if (help) return undefined;
  const number = (flag: keyof typeof numbers, fallback: number): number =>
    wholeNumber(`--${flag}`, numbers[flag] ?? `${fallback}`, 1);
  const scenarios = growth ? GROWTH : network ? ON_A_NETWORK : COMPARISON;
  const measures = chosen("--measure", Object.keys(scenarios), measure);
  return {
    scale,
    network,
    floor,
    serving,
    judging,
    sides: chosen("--side", growth || network ? ["plimsoll"] : SIDE_NAMES, side),
    scenarios: Object.entries(scenarios).filter(([name]) => measures.includes(name)),
    rounds: number("rounds", growth || network ? 1 : 5),
    sizes: {
      pods: number("pods", scale ? 50_000 : 1_000),
      nodes: number("nodes", 1_000),
      deployments: number("deployments", growth ? 1_000 : 200),
      samples: number("samples", growth ? 300 : 21),
      restSeconds: number("rest-seconds", 20),
      watchers: number("watchers", 200),
      clusters: number("clusters", 200),
    },
  };
}

function chosen<Name extends string>(flag: string, names: readonly Name[], list: string | undefined): Name[] {
  const wanted: readonly string[] = list?.split(",") ?? names;
  const unknown = wanted.find((name) => !names.some((known) => known === name));
  if (unknown !== undefined) throw new Error(`${flag} takes ${names.join(", ")}, not "${unknown}"`);
  return names.filter((name) => wanted.includes(name));
}
