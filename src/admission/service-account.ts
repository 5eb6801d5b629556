import {
  allContainers,
  type Container,
  DEFAULT_ACCOUNT,
  hasWorkerImage,
  Pod,
  ROOT_CA,
  ServiceAccount,
} from "../kinds/index.ts";
import {
  type Admission,
  type Extension,
  forbidden,
  isEnforcing,
  nameOf,
  refuseOrWarn,
  unappliedWarning,
} from "../sdk/index.ts";

type PodSpec = Pod["spec"];

const MIRROR_ANNOTATION = "kubernetes.io/config.mirror";
const MOUNT_PATH = "/var/run/secrets/kubernetes.io/serviceaccount";
const VOLUME_PREFIX = "kube-api-access-";

/** The three files that clients look for inside a Pod. The odd lifetime is Kubernetes' own. */
const API_ACCESS = {
  defaultMode: 0o644,
  sources: [
    { serviceAccountToken: { expirationSeconds: 3607, path: "token" } },
    { configMap: { name: ROOT_CA.name, items: [{ key: ROOT_CA.key, path: ROOT_CA.key }] } },
    {
      downwardAPI: { items: [{ path: "namespace", fieldRef: { apiVersion: "v1", fieldPath: "metadata.namespace" } }] },
    },
  ],
};

const applyAccount: Admission<Pod> = {
  kind: Pod,
  neverEdits: true,
  mutate({ before, object: pod }, read, request) {
    if (before || pod.metadata.annotations?.[MIRROR_ANNOTATION] !== undefined) return undefined;
    const { namespace } = nameOf(pod);
    const name = pod.spec.serviceAccountName || DEFAULT_ACCOUNT;
    const account = read.get(ServiceAccount, { namespace, name });
    // A new namespace gets its default account in a moment, and its first Pod need not wait for that.
    if (!account && name !== DEFAULT_ACCOUNT) {
      const cause = `error looking up service account ${namespace}/${name}: serviceaccount "${name}" not found`;
      refuseOrWarn(forbidden(Pod, pod.metadata.name, cause), read, request);
    }
    // A Worker has no files, and pulls no image.
    if (hasWorkerImage(pod.spec)) return undefined;
    const automount = pod.spec.automountServiceAccountToken ?? account?.automountServiceAccountToken;
    if (!isEnforcing(read)) {
      if (automount || account?.imagePullSecrets) {
        request.warn(unappliedWarning(`the token and pull secrets of the ServiceAccount ${name}`));
      }
      return undefined;
    }
    const imagePullSecrets = pod.spec.imagePullSecrets ?? account?.imagePullSecrets;
    const spec = { ...pod.spec, serviceAccountName: name, serviceAccount: name, imagePullSecrets };
    // The uid is random, and stays the same when a write is tried again.
    return { ...pod, spec: automount === false ? spec : withToken(spec, pod.metadata.uid.slice(-5)) };
  },
};

/** A container that mounts something of its own at the token's path keeps it. */
function withToken(spec: PodSpec, suffix: string): PodSpec {
  const lacksToken = ({ volumeMounts }: Container): boolean =>
    !volumeMounts?.some(({ mountPath }) => mountPath === MOUNT_PATH);
  if (!allContainers(spec).some(lacksToken)) return spec;
  const { volumes = [] } = spec;
  const own = volumes.find(({ name }) => name.startsWith(VOLUME_PREFIX));
  const name = own?.name ?? VOLUME_PREFIX + suffix;
  const mount = { name, readOnly: true, mountPath: MOUNT_PATH };
  const mounting = (container: Container): Container =>
    lacksToken(container) ? { ...container, volumeMounts: [...(container.volumeMounts ?? []), mount] } : container;
  return {
    ...spec,
    volumes: own ? volumes : [...volumes, { name, projected: API_ACCESS }],
    initContainers: spec.initContainers?.map(mounting),
    containers: spec.containers.map(mounting),
  };
}

/** A Pod's ServiceAccount must exist, and gives it a token and pull secrets. */
export const podAccounts: Extension = { admissions: [applyAccount] };
