// What the page asks of the server, whichever transport carries it.
import { inSession } from './session.js';
import { read, write } from './transport.js';

const ask = (operation, planId, request) => inSession(read(operation, planId, request));

const tell = (operation, planId, request) => inSession(write(operation, planId, request));

export const listPlans = (q, limit) => ask('plans', '', { q, limit });

// readPlan returns null if the plan is still at the version seen.
export const readPlan = (planId, seen) => ask('plan', planId, { seen });

// readHold with no step asks about the plan's closing: the findings that count.
export const readHold = (planId, step) => ask(step ? 'next-hold' : 'hold', planId, { step });

export const decide = (hold, approve, reason) =>
  tell('decision', hold.plan_id, { step_id: hold.step_id, token: hold.token, approve, reason });

export const leaveNote = (planId, stepId, text) => tell('note', planId, { step_id: stepId, text });

export const giveAnswer = (planId, { step_id, token }, text) => tell('answer', planId, { step_id, token, text });

export const editPlan = (plan, change, reason) => tell('edit', plan.plan_id, { change, reason, revision: plan.revision });

export const markDone = (plan, stepId, result) =>
  tell('done', plan.plan_id, { step_id: stepId, result, revision: plan.revision });
