// How far a plan's state can be relied on: where its checks ran, and what keeps it from being completed.
/** @import { CheckRun, Finding, Plan } from './types.js' */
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
        run.step_id ? [' for ', h('a', { href: link({ step: run.step_id }) }, `step ${run.step_id}`)] : ' at closing'),
      whereItRan(run))));
}

// Only more work ends these.
const beyondApproval = ['unfinished', 'check_failed', 'exported_partial'];

/** @param {Plan} plan */
export const hasFindingsToDecide = ({ state, findings = [] }) =>
  state !== 'abandoned' && findings.some(({ counts, kind }) => counts && !beyondApproval.includes(kind));

/** @param {Finding[]} found */
function texts(found) {
  const most = 20, rest = found.length - most;
  return [found.slice(0, most).map(({ text }) => paragraph(text)), rest > 0 && paragraph(`And ${rest} more.`)];
}

/** @param {Plan} plan */
export function findings(plan) {
  const all = plan.findings ?? [], counting = all.filter(({ counts }) => counts);
  // The checks say for themselves where files have changed since.
  const listed = all.filter(({ counts, kind }) => !counts && kind !== 'changed_since_check');
  const title = plan.state === 'partial' ? 'Why it is partial' : 'It cannot close as completed';
  // While a step is held, the server would answer a review with that step, unless protected files wait.
  const mayReview = hasFindingsToDecide(plan) && !plan.plan_held &&
    (plan.held.length === 0 || counting.some(({ kind }) => kind === 'protected_files'));
  const status = plan.check_failed || plan.files_denied ? 'blocked' : 'partial';
  const href = link({ step: '', form: 'review' });
  return [
    counting.length > 0 && h('div', { id: 'findings', class: `callout ${status}` }, icon(status),
      h('div', { class: 'reasons' }, h('b', {}, title), texts(counting)),
      mayReview && h('a', { id: 'review-findings', class: 'button', href, 'data-key': 'findings' },
        plan.files_denied ? 'Look again' : 'Review')),
    listed.length > 0 && h('details', { id: 'listed', class: 'fold', 'data-key': `${plan.plan_id} listed` },
      h('summary', { 'data-key': 'listed' }, `Also found: ${listed.length}`), texts(listed)),
  ];
}
