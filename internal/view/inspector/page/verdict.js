// The summary that `planstep review` prints: whether the work can be merged, and what came of each step.
// What waits for the person, and the findings, are in the head of the plan.
/** @import { Plan, Review, ReviewedCheck, ReviewedStep, Verdict } from './types.js' */
import { h } from './dom.js';
import { paragraph } from './fields.js';
import { count, sizes, words } from './format.js';
import { link } from './place.js';
import { cost } from './run.js';
import { icon } from './status.js';
import { span } from './timing.js';

/** @type {(review: Verdict, name?: string) => HTMLElement} */
const reviewMark = ({ approved, overruled, text }, name) => h('span', { class: 'mark' },
  icon(approved ? 'completed' : overruled ? 'partial' : 'blocked'), name && h('code', {}, name), ` ${text}`);

/** @param {ReviewedCheck} check */
const checkMark = ({ name, outcome, review }) => review && outcome !== 'outdated' ? reviewMark(review, name) : h('span',
  { class: 'mark' },
  icon({ passed: 'completed', failed: 'blocked' }[outcome] ?? 'partial'), h('code', {}, name),
  h('span', { class: outcome === 'passed' ? 'unseen' : '' }, ` ${words(outcome)}`));

/** @param {Review} review */
export function verdict({ ready, headline, required_checks: required, flagged, commands }) {
  const most = 10, clear = ready && flagged.length === 0;
  return h('div', { id: 'verdict', class: clear ? 'callout completed' : 'callout' },
    icon(clear ? 'completed' : 'partial'),
    h('div', { class: 'reasons' },
      h('h2', { class: 'text' }, headline),
      required.length > 0 && h('p', { class: 'marks' }, 'Required:', required.map(checkMark)),
      required.map(({ review }) => review?.feedback && !review.approved && paragraph(`The reviewer: ${review.feedback}`)),
      flagged.slice(0, most).map(({ path, why }) => h('p', { class: 'text' }, h('code', {}, path), ` ${why}.`)),
      flagged.length > most && h('p', {}, `And ${flagged.length - most} more such files.`),
      commands.map(({ purpose, line, note }) => h('div', { class: 'command' },
        h('span', { class: 'muted' }, purpose), h('pre', {}, line), note && h('span', { class: 'remark muted' }, note)))));
}

/** @param {ReviewedStep} step */
const marks = ({ checks, review }) => h('span', { class: 'marks' }, checks.map(checkMark), review && reviewMark(review));

/** @param {ReviewedStep} step */
const effort = ({ attempts, seconds, usage }) =>
  [attempts > 1 && count(attempts, 'attempt'), seconds > 0 && span(seconds * 1000), cost(usage)]
    .filter(Boolean).join(' · ');

/** @param {ReviewedStep} step */
const extent = ({ files, files_unknown: unknown, unlanded }) => files.length > 0
  ? [count(files.length, 'file'), sizes(files), unlanded && h('span', { class: 'flag' }, 'not landed')]
  : unknown && 'files unknown';

/**
 * @param {Plan} plan
 * @param {Review} review
 */
export const stepTable = (plan, { steps }) => h('details',
  { id: 'reviewed', class: 'fold', 'data-key': `${plan.plan_id} reviewed`, open: steps.length <= 20 },
  h('summary', { 'data-key': 'reviewed' }, count(steps.length, 'step')),
  h('ol', {}, steps.map(step => {
    const { shown, label } = plan.byId.get(step.id) ?? { shown: 'pending', label: '' };
    return h('li', {}, h('a', { class: 'reviewed', href: link({ of: step.id }), 'data-key': `of ${step.id}` },
      icon(shown), h('span', { class: 'unseen' }, `${label}: `),
      h('span', { class: 'clipped', dir: 'auto' }, step.title),
      marks(step), h('span', { class: 'effort muted' }, effort(step)),
      h('span', { class: 'extent muted' }, extent(step))));
  })));

/** @param {ReviewedStep} step */
export const account = step => h('div', { id: 'account-of-step', class: 'card' },
  h('p', { class: 'marks muted' }, step.commit && h('code', {}, step.commit.slice(0, 12)), marks(step), effort(step),
    step.unlanded && h('span', { class: 'flag' }, 'not landed')),
  step.result && paragraph(step.result), step.problem && h('div', { class: 'problem' }, paragraph(step.problem)),
  step.review?.feedback && paragraph(`The reviewer: ${step.review.feedback}`),
  h('a', { href: link({ step: step.id }), 'data-key': 'open step' }, 'Open the step'));
