// What the page asks of the server, whichever transport carries it.
import { read, write } from './transport.js';

export const listPlans = (q, limit) => read('plans', '', { q, limit });

// readPlan returns null if the plan is still at the version seen.
export const readPlan = (planId, seen) => read('plan', planId, { seen });

export const readHold = (planId, step) => read('next-hold', planId, { step });

export const decide = (hold, approve, reason) =>
  write('decision', hold.plan_id, { step_id: hold.step_id, token: hold.token, approve, reason });
