// How far a plan's state can be relied on: where its checks ran, and what keeps it from being completed.
/** @import { CheckRun, Plan } from './types.js' */
import { h } from './dom.js';
import { paragraph } from './fields.js';
import { link } from './place.js';
import { icon } from './status.js';

const changedSince = () => h('b', { class: 'caution' }, 'Files have changed since.');

/** @param {CheckRun} run */
export const whereItRan = ({ dir, commit, uncommitted, changed_since: changed }) => dir && h('p',
  { class: 'where muted' },
  'Ran in ', h('code', {}, dir), commit && [' at commit ', h('code', {}, commit.slice(0, 12))],
  uncommitted && ', with uncommitted files', '. ', changed && changedSince());

/** @param {Plan} plan */
export function checks({ plan_id: planId, check_standings: runs }) {
  if (runs.length === 0) return null;
  const passed = runs.filter(run => run.passed).length;
  return h('details', { id: 'checks', class: 'fold', 'data-key': `${planId} checks` },
    h('summary', { 'data-key': 'checks' }, icon(passed === runs.length ? 'completed' : 'blocked'),
      `Checks: ${passed} of ${runs.length} passed.`, runs.some(run => run.changed_since) && changedSince()),
    runs.map(run => h('div', { class: 'standing' },
      h('p', {}, h('code', {}, run.name), run.passed ? ' passed' : ' failed',
        run.step_id && [' for ', h('a', { href: link({ step: run.step_id }) }, `step ${run.step_id}`)]),
      whereItRan(run))));
}

/** @param {Plan} plan */
export function shortfall(plan) {
  const dodged = plan.steps.filter(step => step.dodged);
  const reasons = plan.closed ? plan.why_partial ?? [] : dodged.map(step => `Step ${step.id}: ${step.dodged}`);
  const title = plan.closed ? 'Why it is partial' : 'It would close as partial';
  // While a step is held, the server would answer a review with that step.
  const mayReview = dodged.length > 0 && plan.held.length === 0, href = link({ step: '', form: 'review' });
  return reasons.length > 0 && h('div', { id: 'shortfall', class: 'callout' }, icon('needs_approval'),
    h('div', { class: 'reasons' }, h('b', {}, title), reasons.map(paragraph)),
    mayReview && h('a', { id: 'review-skips', class: 'button', href, 'data-key': 'skips' }, 'Review the skips'));
}
