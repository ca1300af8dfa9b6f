// The changes that a person can make to a plan: when each is offered, what it asks for and what it sends.
/** @import { Plan, Step } from './types.js' */
import { editPlan, markDone } from './api.js';
import { changedFields, fieldControls, labelled, stepChoice, tickBox } from './controls.js';
import { draft, once, textBox } from './drafts.js';
import { Failure } from './failure.js';
import { ancestors, descendants } from './tree.js';

/**
 * @typedef {{key: string, plan: Plan, step?: Step}} Subject a form's draft, and its step unless it is about the plan
 * @typedef {object} Edit
 * @property {(subject: Omit<Subject, 'key'>) => string | false | undefined} offer its name, if it can be made
 * @property {string} explains
 * @property {(subject: Subject) => unknown} controls
 * @property {(subject: Subject) => Promise<unknown>} write
 */

const deepest = 3;

/** @param {Step} [step] */
const unfinished = step => step && step.status !== 'completed' && step.status !== 'skipped';

/** @param {Subject} subject */
const reason = ({ key }) => labelled('Reason', 'optional', textBox(key, 'reason', { name: 'reason' }));

/**
 * @param {Subject} subject
 * @param {Record<string, unknown>} change
 */
const revise = ({ key, plan, step }, change) =>
  editPlan(plan, { id: step?.id, ...change }, draft(key).reason?.trim(), once(key));

/**
 * The steps that can come before or after a step, or a new sub-step of it.
 * @param {Plan} plan
 * @param {string[]} excluded
 */
const others = (plan, excluded) =>
  descendants(plan, '').filter(step => step.status !== 'skipped' && !excluded.includes(step.id));

/** @param {Subject} subject */
const lineage = ({ plan, step }) => step ? [step, ...ancestors(plan, step.id)].map(({ id }) => id) : [];

/** @param {Plan} plan */
function freeId(plan) {
  let number = plan.steps.length + 1;
  while (plan.byId.has(String(number))) number++;
  return String(number);
}

/** @type {Record<string, Edit>} */
export const edits = {
  edit: {
    offer: ({ plan, step }) => !plan.closed && unfinished(step) && 'Edit',
    explains: 'An agent that holds the step must take it again.',
    controls: subject => {
      const { key, plan, step } = subject, steps = others(plan, lineage(subject));
      return [
        fieldControls(key, plan.fields, step ?? {}),
        stepChoice(key, { name: 'depends_on', label: 'Comes after', steps, initial: step?.depends_on ?? [] }),
        reason(subject),
      ];
    },
    write: subject => {
      const { key, plan, step } = subject, { given, clear } = changedFields(key, plan.fields, step ?? {});
      const after = draft(key).depends_on, before = step?.depends_on ?? [];
      if (after && JSON.stringify(after.toSorted()) !== JSON.stringify(before.toSorted())) given.depends_on = after;
      if (clear.length > 0) given.clear = clear;
      if (Object.keys(given).length === 0) {
        throw new Failure([{ code: 'invalid_arguments', message: 'You have changed nothing.' }]);
      }
      return revise(subject, { op: 'edit', ...given });
    },
  },
  done: {
    offer: ({ plan, step }) => !plan.closed && unfinished(step) && 'Mark as done',
    explains: 'The step is completed on your word. No check runs, and it is not verified.',
    controls: ({ key }) => labelled('Result', 'optional', textBox(key, 'result', { name: 'result' })),
    write: ({ key, plan, step }) => markDone(plan, step?.id, draft(key).result?.trim(), once(key)),
  },
  skip: {
    offer: ({ plan, step }) => !plan.closed && unfinished(step) && 'Skip',
    explains: 'The step is left out, with any sub-steps.',
    controls: subject => [
      tickBox(subject.key, 'rewire', 'Let the steps after it go ahead without it', true), reason(subject),
    ],
    write: subject => revise(subject, { op: 'skip', rewire: draft(subject.key).rewire ?? true }),
  },
  reopen: {
    offer: ({ plan, step }) => step
      ? ['completed', 'skipped', 'blocked', 'in_progress'].includes(step.status) && 'Reopen'
      : plan.closed && 'Reopen the plan',
    explains: 'A step is sent back, with the steps after it. A closed plan is opened.',
    controls: reason,
    write: subject => revise(subject, { op: 'reopen' }),
  },
  add: {
    offer: ({ plan, step }) => !plan.closed &&
      (step ? unfinished(step) && ancestors(plan, step.id).length + 1 < deepest && 'Add a sub-step' : 'Add a step'),
    explains: 'Only the title is needed. Unless you say what it comes after, it goes last, or just ahead of the ' +
      'step that it comes before.',
    controls: subject => {
      const { key, plan } = subject, steps = others(plan, lineage(subject));
      return [
        fieldControls(key, plan.fields, {}),
        stepChoice(key, { name: 'depends_on', label: 'Comes after', steps, initial: [] }),
        stepChoice(key, { name: 'before', label: 'Comes before', steps: steps.filter(unfinished), initial: [] }),
        tickBox(key, 'at_once', 'With nothing ticked under “Comes after”, it can start at once'),
        labelled('Id', 'optional', textBox(key, 'id', { name: 'id' })), reason(subject),
      ];
    },
    write: subject => {
      const { key, plan, step } = subject, { id, before, depends_on: after = [], at_once: exact } = draft(key);
      const { given } = changedFields(key, plan.fields, {});
      return revise(subject, {
        op: 'add', ...given, id: id?.trim() || freeId(plan), parent: step?.id, before,
        depends_on: exact || after.length > 0 ? after : undefined,
      });
    },
  },
  abandon: {
    offer: ({ plan, step }) => !plan.closed && !step && 'Abandon',
    explains: 'The plan is closed, and its agents are told to stop. You can reopen it.',
    controls: reason,
    write: subject => revise(subject, { op: 'abandon' }),
  },
};
