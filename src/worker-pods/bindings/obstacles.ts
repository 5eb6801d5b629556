import { Deployment } from "../../kinds/apps/deployment.ts";
import type { Pod } from "../../kinds/core/pod.ts";
import { BINDINGS_ANNOTATION, type Bindings, bindingsIn } from "../../kinds/core/worker-bindings.ts";
import { hasPodAnnotation, podTemplateIn } from "../../kinds/pod-templates.ts";
import { forbidden } from "../../meta/status.ts";
import type { Admission } from "../../sdk/admission.ts";
import { type Watch, watch } from "../../sdk/controller.ts";
import type { Platform } from "../../sdk/environment.ts";
import type { Index, Reader } from "../../sdk/reader.ts";
import type { BindingOwner } from "./binding-type.ts";
import { BINDING_TYPES, bindingTypeOf } from "./types.ts";

interface BindingObstacle {
  message: string;
  refusesWrites: boolean;
}

/** Why each binding that the cluster cannot supply cannot be. */
export function bindingObstacles(bindings: Bindings, owner: BindingOwner, read: Reader): BindingObstacle[] {
  return Object.entries(bindings).flatMap(([name, binding]) => {
    const type = bindingTypeOf(binding);
    const cause = type ? type.obstacle?.(binding, owner, read) : `the type ${binding.type} is not served`;
    return cause === undefined ? [] : { message: messageFor(name, cause), refusesWrites: type?.refusesWrites === true };
  });
}

/** Why the first binding that this Worker's own settings cannot supply cannot be. */
export function bindingObstacleIn(platform: Platform, cluster: string, bindings: Bindings): string | undefined {
  for (const [name, binding] of Object.entries(bindings)) {
    const cause = bindingTypeOf(binding)?.obstacleIn?.(platform, cluster, binding);
    if (cause !== undefined) return messageFor(name, cause);
  }
  return undefined;
}

function messageFor(name: string, cause: string): string {
  return `the binding ${name} cannot be supplied: ${cause}`;
}

/** Tells whoever writes a Pod or a template what its Pods would wait for. A controller's Pod just waits. */
export const checkBindings: Admission = {
  kind: "*",
  admit({ kind, before, after }, read, { user, warn }) {
    const template =
      user && after && hasPodAnnotation(kind, after, BINDINGS_ANNOTATION) ? podTemplateIn(kind, after) : undefined;
    const declared = template?.metadata.annotations?.[BINDINGS_ANNOTATION];
    if (!after || !template || declared === undefined) return undefined;
    if (before && podTemplateIn(kind, before)?.metadata.annotations?.[BINDINGS_ANNOTATION] === declared)
      return undefined;
    const worker = kind.id === Deployment.id ? after.metadata.name : undefined;
    const owner = {
      namespace: after.metadata.namespace ?? "",
      image: template.spec.containers[0]?.image ?? "",
      worker,
    };
    const obstacles = bindingObstacles(bindingsIn(template.metadata.annotations).bindings, owner, read);
    const refusals = obstacles.filter(({ refusesWrites }) => refusesWrites).map(({ message }) => message);
    if (refusals.length > 0) throw forbidden(kind, after.metadata.name, refusals.join("; "));
    for (const { message } of obstacles) warn(`${message}. The Pod waits until it can`);
    return undefined;
  },
};

/** The keys under which a Pod that waits to start is found when what its bindings depend on changes. */
export function bindingKeysOf({ metadata }: Pod): string[] {
  const { bindings } = bindingsIn(metadata.annotations);
  return [...new Set(Object.values(bindings).map(({ type }) => `binding/${type}`))];
}

/** The node's capacity bounds the number of Pods that wait, so each change wakes all that have the type. */
export function bindingWatches(waiting: Index<Pod>): Watch[] {
  return BINDING_TYPES.flatMap(({ type, dependsOn = [] }) =>
    dependsOn.map((kind) => watch(kind, (_change, read) => read.findNames(waiting, `binding/${type}`))),
  );
}
