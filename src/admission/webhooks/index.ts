import { MutatingWebhookConfiguration, ValidatingWebhookConfiguration } from "../../kinds/index.ts";
import type { Admission, Extension } from "../../sdk/index.ts";
import { ask, webhooksOf } from "./ask.ts";
import { mutate } from "./mutate.ts";

const step: Admission = {
  kind: "*",
  neverEdits: true,
  mutate,
  repeatsEarlierSteps: true,
  /** Validating webhooks are all asked at once. */
  admit(change, read, request) {
    const write = { change, read, request };
    for (const webhook of webhooksOf(ValidatingWebhookConfiguration, write)) ask(webhook, "validating", write);
    return undefined;
  },
};

/** Mutating and validating admission webhooks. */
export const webhooks: Extension = {
  kinds: [MutatingWebhookConfiguration, ValidatingWebhookConfiguration],
  admissions: [step],
};
