import type { Kind } from "../kinds/kind.ts";
import { type JsonObject, jsonEqual } from "../meta/json.ts";
import { type ClusterLimits, LIMITS } from "../meta/limits.ts";
import { controllerOf, groupOf, type KubeObject, type ObjectName } from "../meta/object.ts";
import { RecentMap } from "../meta/recent-map.ts";
import type { ActorDefinition } from "../sdk/actor.ts";
import type { Admission } from "../sdk/admission.ts";
import type { Controller, ObjectController, Watch } from "../sdk/controller.ts";
import type { Definitions, Extension } from "../sdk/extension.ts";
import type {
  CallHandler,
  ComputedKind,
  Entrypoint,
  Explainer,
  MetricSource,
  PublicHandler,
  SubresourceHandler,
} from "../sdk/http.ts";
import type { ObjectData } from "../sdk/object-data.ts";
import type { Index, Query, Tally } from "../sdk/reader.ts";

export interface Subscription {
  controller: string;
  watch: Watch;
}

type Subscriber = Controller | ActorDefinition;

export interface Seed {
  object: JsonObject;
  update: Extension["updateSeed"];
}

/** The extensions that a Worker is built from, arranged for look-up. */
export class Registry {
  /** Every served version of every kind, but those that objects define. */
  readonly kinds: readonly Kind[];
  readonly controllers: ReadonlyMap<string, Controller>;
  readonly queries: ReadonlyMap<string, Query>;
  readonly indexes: readonly (Index | Tally)[];
  readonly seeds: readonly Seed[];
  readonly actors: ReadonlyMap<string, ActorDefinition>;
  readonly definitions: Definitions | undefined;
  readonly subresourceHandlers: readonly SubresourceHandler[];
  readonly computedKinds: readonly ComputedKind[];
  readonly publicHandlers: readonly PublicHandler[];
  readonly entrypoints: ReadonlyMap<string, Entrypoint>;
  readonly callHandlers: readonly CallHandler[];
  readonly explainers: readonly Explainer[];
  readonly metrics: readonly MetricSource[];
  readonly holdClusterDeletion: readonly Kind[];
  readonly objectData: readonly ObjectData[];
  readonly limits: ClusterLimits;
  readonly #versions: Map<string, Kind[]>;
  readonly #byGroupKind: Map<string, Kind[]>;
  readonly #objectControllers: Map<string, ObjectController>;
  readonly #subscriptions: ByResource<Subscription>;
  readonly #admissions: ByResource<Admission>;

  constructor(extensions: readonly Extension[], limits: Partial<ClusterLimits> = {}) {
    const all = <Item>(pick: (extension: Extension) => readonly (Item | undefined)[] | undefined): Item[] =>
      [...new Set(extensions.flatMap((extension) => pick(extension) ?? []))].filter((item) => item !== undefined);
    const byName = <Item extends { name: string }>(what: string, items: Item[]): Map<string, Item> =>
      uniqueBy(what, new Set(items), ({ name }) => name);
    const controllers = all((extension) => extension.controllers);
    const actors = all((extension) => extension.actors);
    const subscribers = [...byName<Subscriber>("controller", [...controllers, ...actors]).values()];
    for (const subscriber of subscribers) checkKindsOf(subscriber);
    const objectControllers = controllers.filter((controller) => "for" in controller);
    const kinds = [...all((e) => [...(e.kinds ?? []), e.definitions?.kind]), ...objectControllers.map((c) => c.for)];
    const indexes = [...all((extension) => extension.indexes), ...subscribers.flatMap((s) => s.indexes ?? [])];

    this.kinds = [...uniqueBy("kind", new Set(kinds), (kind) => `${kind.apiVersion} ${kind.plural}`).values()];
    this.controllers = byName("controller", controllers);
    this.actors = byName("actor", actors);
    this.queries = byName(
      "query",
      all((extension) => extension.queries),
    );
    this.indexes = [...byName("index", indexes).values()];
    this.seeds = all(({ seeds, updateSeed: update }) =>
      (typeof seeds === "function" ? seeds(this.kinds) : seeds)?.map((object) => ({ object, update })),
    );
    [this.definitions] = all((extension) => [extension.definitions]);
    this.subresourceHandlers = all((extension) => extension.subresourceHandlers);
    this.computedKinds = all((extension) => extension.computedKinds);
    this.publicHandlers = all((extension) => extension.publicHandlers);
    this.entrypoints = byName(
      "entrypoint",
      all((extension) => extension.entrypoints),
    );
    this.callHandlers = all((extension) => extension.callHandlers);
    this.explainers = all((extension) => extension.explainers);
    this.metrics = all((extension) => extension.metrics);
    this.holdClusterDeletion = all((extension) => extension.holdClusterDeletion);
    this.objectData = all((extension) => extension.objectData);
    this.limits = { ...LIMITS.cluster, ...limits };
    this.#versions = Map.groupBy(this.kinds, ({ id }) => id);
    this.#byGroupKind = Map.groupBy(this.kinds, groupKindOf);
    this.#objectControllers = uniqueBy("controller for", objectControllers, (controller) => controller.for.id);
    const subscriptions = subscribers.flatMap(subscriptionsOf);
    const toAllKindsLast = subscriptions.toSorted(
      (a, b) => Number(a.watch.kind === "*") - Number(b.watch.kind === "*"),
    );
    this.#subscriptions = byResource(toAllKindsLast, ({ watch }) => watch.kind);
    this.#admissions = byResource(
      all((extension) => extension.admissions),
      ({ kind }) => kind,
    );
  }

  subscriber(name: string): Subscriber | undefined {
    return this.controllers.get(name) ?? this.actors.get(name);
  }

  /** The kind that a controller is for, unless it is keyed. */
  kindOf(controller: string): Kind | undefined {
    const declared = this.controllers.get(controller);
    return declared && "for" in declared ? declared.for : undefined;
  }

  /** The served versions of a kind, the preferred one first. */
  versionsOf(resource: string): readonly Kind[] {
    return this.#versions.get(resource) ?? [];
  }

  kindFor(reference: { apiVersion: string; kind: string }): Kind | undefined {
    return this.#byGroupKind.get(groupKindOf(reference))?.[0];
  }

  /** The controller in whose Reconcilers this kind's objects live. A plain kind has none. */
  controllerFor(resource: string): ObjectController | undefined {
    return this.#objectControllers.get(resource);
  }

  isComputed(kind: Kind): boolean {
    return this.computedKinds.some((computed) => computed.kind === kind);
  }

  isInD1(resource: string): boolean {
    return this.versionsOf(resource)[0]?.storage === "D1";
  }

  subscriptionsTo(resource: string): readonly Subscription[] {
    return this.#subscriptions(resource);
  }

  admissionsFor(resource: string): readonly Admission[] {
    return this.#admissions(resource);
  }
}

export function groupKindOf({ apiVersion, kind }: { apiVersion: string; kind: string }): string {
  return `${kind}.${groupOf(apiVersion)}`;
}

/** Refuses what could not work, while the Worker is being built. */
function checkKindsOf(subscriber: Subscriber): void {
  const own = "for" in subscriber ? subscriber.for : undefined;
  if (own?.storage) {
    throw new Error(
      `the controller "${subscriber.name}" cannot be for ${own.kind}, whose objects cannot live in Durable Objects of ` +
        "their own: use defineKeyedController, with a watch",
    );
  }
  for (const { kind } of [...subscriptionsOf(subscriber).map(({ watch }) => watch), ...(subscriber.indexes ?? [])]) {
    if (kind === "*" || kind.storage !== "D1") continue;
    throw new Error(`the controller "${subscriber.name}" cannot own, watch or index ${kind.kind}, which is kept in D1`);
  }
}

export type ByResource<Item> = (resource: string) => readonly Item[];

/** Finds the items that are for a resource or for all kinds, in their order. */
export function byResource<Item>(items: readonly Item[], kindOf: (item: Item) => Kind | "*"): ByResource<Item> {
  const subjects = items.map(kindOf).map((kind) => (kind === "*" ? kind : kind.id));
  const about = (resource: string): Item[] =>
    items.filter((_, at) => subjects[at] === "*" || subjects[at] === resource);
  const found = new Map(Array.from(new Set(subjects), (resource) => [resource, about(resource)]));
  return (resource) => found.get(resource) ?? found.get("*") ?? [];
}

function uniqueBy<Item>(what: string, items: Iterable<Item>, nameOf: (item: Item) => string): Map<string, Item> {
  const named = new Map<string, Item>();
  for (const item of items) {
    if (named.has(nameOf(item))) throw new Error(`${what} "${nameOf(item)}" is declared twice`);
    named.set(nameOf(item), item);
  }
  return named;
}

function subscriptionsOf(subscriber: Subscriber): Subscription[] {
  const owned = "for" in subscriber ? (subscriber.owns ?? []).map((kind) => watchOwned(subscriber.for, kind)) : [];
  return [...owned, ...(subscriber.watches ?? [])].map((watch) => ({ controller: subscriber.name, watch }));
}

function watchOwned(ownerKind: Kind, kind: Kind): Watch {
  return {
    kind,
    wakes: ({ before, after }): ObjectName[] =>
      [before, after].flatMap((child) => {
        const owner = child && controllerOf(child);
        if (!owner || groupKindOf(owner) !== groupKindOf(ownerKind)) return [];
        return { namespace: ownerKind.scope === "Cluster" ? "" : (child.metadata.namespace ?? ""), name: owner.name };
      }),
  };
}

const compiled = new RecentMap<{ definition: KubeObject; kinds: readonly Kind[]; bytes: number }>(
  LIMITS.definitions.compiled,
  LIMITS.definitions.compiledBytes,
);

/** The kinds that a stored definition adds. It can never replace one that the Worker was built with. */
export function definedKinds(registry: Registry, definition: KubeObject): readonly Kind[] {
  const { name, uid } = definition.metadata;
  if (!registry.definitions || registry.versionsOf(name).length > 0) return [];
  // Two clusters restored from one backup share uids, so only the content says that it is the same definition.
  const known = compiled.get(uid);
  const entry =
    known && jsonEqual(known.definition, definition)
      ? known
      : { definition, kinds: registry.definitions.kindsOf(definition), bytes: JSON.stringify(definition).length };
  compiled.set(uid, entry, entry.bytes);
  return entry.kinds;
}
