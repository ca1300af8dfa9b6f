import { count } from './format.js';

// index adds to a plan from the API what the views look up: steps by id, their
// dependents, and the status to show, which tells a ready step from one that waits.
export function index(plan) {
  const ready = new Set(plan.ready);
  plan.steps ??= [];
  plan.history ??= [];
  plan.held ??= [];
  plan.byId = new Map(plan.steps.map(step => [step.id, step]));
  plan.dependents = new Map(plan.steps.map(step => [step.id, []]));
  for (const step of plan.steps) {
    step.depends_on ??= [];
    step.shown = step.status === 'pending' && ready.has(step.id) ? 'ready' : step.status;
    step.expired = step.status === 'in_progress' && ready.has(step.id);
    for (const id of step.depends_on) plan.dependents.get(id).push(step.id);
  }
  plan.tally = {};
  for (const step of plan.steps) plan.tally[step.shown] = (plan.tally[step.shown] ?? 0) + 1;
  return plan;
}

// current is the step where the work is.
export function current(plan) {
  for (const status of ['needs_approval', 'in_progress', 'blocked', 'ready']) {
    const step = plan.steps.find(step => step.shown === status);
    if (step) return step;
  }
}

export const remarks = step => [
  step.status === 'in_progress' && step.agent,
  step.expired && 'lease expired',
  step.verified && 'verified',
  step.unexpected && 'unexpected',
  step.status !== 'completed' && step.failure_count > 0 && count(step.failure_count, 'failure'),
  step.status === 'pending' && step.approval && 'will ask first',
].filter(Boolean);

export function matching(plan, { text, status }) {
  const wanted = text.toLowerCase().split(/\s+/).filter(Boolean);
  return plan.steps.filter(step => {
    if (status && step.shown !== status) return false;
    const haystack = wanted.length ? [step.id, step.title, step.details, step.result, step.agent].join('\n').toLowerCase() : '';
    return wanted.every(word => haystack.includes(word));
  });
}
