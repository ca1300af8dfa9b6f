// What the page asks of the server, whichever transport carries it.
import { inSession } from './session.js';
import { read, write } from './transport.js';

const ask = (operation, planId, request) => inSession(read(operation, planId, request));

const tell = (operation, planId, request) => inSession(write(operation, planId, request));

export const listPlans = (q, limit) => ask('plans', '', { q, limit });

// readPlan returns null if the plan is still at the version seen.
export const readPlan = (planId, seen) => ask('plan', planId, { seen });

// readHold with no step asks about the plan's closing: the findings that count.
export const readHold = (planId, step) => ask('hold', planId, { step });

// readNextHold asks what a held step waits for, which may be the approval of the whole plan.
export const readNextHold = (planId, step) => ask('next-hold', planId, { step });

export const decide = (hold, approve, reason) =>
  tell('decision', hold.plan_id, { step_id: hold.step_id, token: hold.token, approve, reason });

export const readReview = planId => ask('review', planId, {});

export const readChanges = (planId, step) => ask('changes', planId, { step });

export const readPatch = (planId, step, dir, path) => ask('patch', planId, { step, dir, path });

// Each of these takes the key by which the server knows it again, if it is sent twice.

export const leaveNote = (planId, stepId, text, once) => tell('note', planId, { step_id: stepId, text, once });

export const giveAnswer = (planId, { step_id, token }, text, once) => tell('answer', planId, { step_id, token, text, once });

export const editPlan = (plan, change, reason, once) => tell('edit', plan.plan_id, { change, reason, revision: plan.revision, once });

export const markDone = (plan, stepId, result, once) =>
  tell('done', plan.plan_id, { step_id: stepId, result, revision: plan.revision, once });

export const sendComments = (planId, comments, once) => tell('comments', planId, { comments, once });
