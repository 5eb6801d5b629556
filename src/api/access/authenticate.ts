import type { MiddlewareHandler } from "hono";
import type { Credential } from "../../auth/credential.ts";
import { type TokenIssuer, verifyToken } from "../../auth/tokens.ts";
import { ADMIN, previewGuest } from "../../auth/users.ts";
import { DEFAULT_CLUSTER } from "../../engine/address.ts";
import type { User } from "../../sdk/admission.ts";
import type { ApiContext, ApiEnv } from "../context.ts";
import { checkRequest, NOT_VALID_HERE, unauthorized } from "./check-request.ts";
import { type Impersonation, impersonationOf } from "./impersonation.ts";

const encoder = new TextEncoder();

/** Who holds the token, and who they ask to act as. The admin has no credential. */
export interface Caller {
  user: User;
  credential?: Credential;
  /** The credential is the default cluster's, and the request is for another, which must be a preview. */
  isGuest?: boolean;
  impersonation?: Impersonation;
}

declare module "hono" {
  interface ContextVariableMap {
    caller: Caller;
  }
}

/** Needs no Catalog, so a forged token starts no Durable Object. `authorize` then checks that the token has not been revoked. */
export const authenticate: MiddlewareHandler<ApiEnv> = async (c, next) => {
  if (!c.env.PLIMSOLL_ADMIN_TOKEN) {
    throw unauthorized(
      "no admin token is configured, so the API is closed: use `plimsoll up` or `npm start`, or set the Worker secret " +
        "PLIMSOLL_ADMIN_TOKEN with `wrangler secret put`, or locally in .dev.vars",
    );
  }
  const [, token] = /^bearer +(\S+)$/i.exec(c.req.header("Authorization") ?? "") ?? [];
  if (!token) throw unauthorized("send a token in the header `Authorization: Bearer TOKEN`");
  const holder = (await identify(c, token)) ?? (await identifyGuest(c, token));
  if (!holder) throw unauthorized(NOT_VALID_HERE);

  const caller = { ...holder, impersonation: impersonationOf(c.req.raw.headers) };
  c.set("caller", caller);
  c.set("user", caller.impersonation?.user ?? caller.user);
  if (caller.credential || caller.impersonation) {
    const stillValid = async (): Promise<boolean> => (await checkRequest(c)).outcome === "allowed";
    c.set("session", { expiresAtMs: caller.credential?.expiresAtMs, stillValid });
  }
  await next();
};

export async function identify(c: ApiContext, token: string, audiences?: string[]): Promise<Caller | undefined> {
  if (sameSecret(token, c.env.PLIMSOLL_ADMIN_TOKEN ?? "")) return { user: ADMIN };
  const credential = await verifyToken(issuerOf(c), token, { nowMs: Date.now(), audiences });
  return credential && { user: credential.user, credential };
}

async function identifyGuest(c: ApiContext, token: string): Promise<Caller | undefined> {
  if (c.var.cluster.name === DEFAULT_CLUSTER) return undefined;
  const credential = await verifyToken({ ...issuerOf(c), cluster: DEFAULT_CLUSTER }, token, { nowMs: Date.now() });
  return credential && { user: previewGuest(credential.user), credential, isGuest: true };
}

export function issuerOf(c: ApiContext): TokenIssuer {
  return { secretKey: c.env.PLIMSOLL_SECRET_KEY, cluster: c.var.cluster.name };
}

/** In a time that depends only on the length of what was given. */
function sameSecret(given: string, expected: string): boolean {
  const [ours, theirs] = [encoder.encode(expected), encoder.encode(given)];
  const sameLength = ours.length === theirs.length;
  return crypto.subtle.timingSafeEqual(theirs, sameLength ? ours : theirs) && sameLength;
}
