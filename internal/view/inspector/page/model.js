import { capital, count } from './format.js';
import { byUrgency, outline, sumUp } from './outline.js';
import { isClosed, statuses } from './status.js';
import { ancestors, descendants, links } from './tree.js';

const byLabel = new Map([['left unfinished', 'unfinished'], ['lease expired', 'expired']]);

// describe gives a step the status to show, which tells a ready step from one that waits, and its words.
function describe(step, standing, isReady) {
  const plain = standing.label === step.status.replaceAll('_', ' ');
  step.standing = standing;
  step.shown = byLabel.get(standing.label) ?? (step.status === 'pending' && isReady ? 'ready' : step.status);
  step.label = plain ? statuses[step.shown].label : capital(standing.label);
}

// index adds to a plan from the API what the views look up: steps by id, their dependents and their sub-steps.
export function index(plan) {
  const ready = new Set(plan.ready);
  for (const list of ['steps', 'history', 'held', 'refused', 'asking', 'messages', 'check_standings']) plan[list] ??= [];
  Object.assign(plan, { closed: isClosed(plan.state), received: Date.now(), tally: {} });
  if (plan.closed) Object.assign(plan, { held: [], asking: [], plan_held: false });
  plan.byId = new Map(plan.steps.map(step => [step.id, step]));
  plan.children = Map.groupBy(plan.steps, step => step.parent ?? '');
  for (const step of plan.steps) {
    // An imported parent also lists its sub-steps as prerequisites.
    step.depends_on = (step.depends_on ?? []).filter(id => !ancestors(plan, id).includes(step));
    describe(step, plan.standing[step.id], ready.has(step.id));
    // A run names its agents at random.
    const task = plan.run?.tasks?.find(task => task.step_id === step.id);
    if (task) step.agent = task.worker ? `Worker ${task.worker}` : capital(task.phase);
    if (plan.closed) delete step.standing.question;
    plan.tally[step.shown] = (plan.tally[step.shown] ?? 0) + 1;
  }
  for (const step of plan.steps) if (plan.children.has(step.id)) sumUp(plan, step, plan.children.get(step.id), 'sub-step');
  return Object.assign(plan, links(plan.steps), { outline: outline(plan) });
}

// current is the step where the work is.
export function current(plan) {
  for (const status of byUrgency) {
    const step = plan.steps.find(step => step.shown === status);
    if (step) return step;
  }
}

export const remarks = step => [
  step.progress,
  step.verified && 'verified',
  step.unexpected && 'unexpected',
  step.status !== 'completed' && step.failure_count > 0 && count(step.failure_count, 'failure'),
  ['pending', 'ready'].includes(step.shown) && (step.standing.approved ? 'approved' : step.approval && 'will ask first'),
].filter(Boolean);

// matching lists steps as a tree does, but puts first one whose id or title is the very text.
export function matching(plan, { text, status }) {
  const wanted = text.toLowerCase().split(/\s+/).filter(Boolean);
  const whole = wanted.join(' '), is = name => name.toLowerCase().trim().replace(/\s+/g, ' ') === whole;
  const rank = step => !whole ? 0 : [step.id === text.trim(), is(step.id), is(step.title), true].indexOf(true);
  return descendants(plan, '').filter(step => {
    if (status && step.shown !== status) return false;
    const haystack = wanted.length ? [step.id, step.title, step.details, step.result, step.agent].join('\n').toLowerCase() : '';
    return wanted.every(word => haystack.includes(word));
  }).sort((a, b) => rank(a) - rank(b));
}
