import { byId, draw, h } from './dom.js';
import { editLinks } from './editor.js';
import { ago, count, withoutMarkup, withSkips } from './format.js';
import { formatted } from './markdown.js';
import { link, place } from './place.js';
import { runStanding } from './run.js';
import { doneAs, icon, progress, stateBadge, statuses } from './status.js';
import { checks, findings } from './trust.js';

const callout = (status, what, which, id, action, to) => h('p', { class: `callout ${status}` }, icon(status),
  h('span', { class: 'clipped' }, h('b', {}, what), which && h('span', { class: 'which' }, `: ${which}`)),
  h('a', { id, class: 'button', href: link(to), 'data-key': id }, action));

const waiting = ids => ids.length === 1 ? 'A step waits' : `${count(ids.length, 'step')} wait`;

function stuck(plan) {
  const blocked = plan.closed ? [] : plan.steps.filter(step => step.status === 'blocked'), [first] = blocked;
  const what = plan.state === 'needs_replan' ? 'The plan needs a replan' : blocked.length === 1 ? 'A step is blocked' : `${blocked.length} steps are blocked`;
  return first && callout('blocked', what, first.title, 'to-blocked', 'See why', { step: first.id });
}

function callouts(plan) {
  const [held] = plan.held, [asking] = plan.asking, review = held ? { step: held } : { step: '', form: 'review' };
  return [
    plan.plan_held ? callout('needs_approval', 'This plan waits for approval', '', 'review', 'Review', review)
      : held && callout('needs_approval', `${waiting(plan.held)} for approval`, plan.byId.get(held).title, 'review', 'Review', review),
    asking && callout('needs_input', `${waiting(plan.asking)} for an answer`, withoutMarkup(plan.standing[asking].question?.question.slice(0, 500) ?? ''), 'to-question', 'Answer', { step: asking }),
    stuck(plan),
    plan.refused.includes('') && callout('blocked', 'The review of the whole change failed', '', 'to-refusal', 'See why', { step: '', form: 'review' }),
    plan.answer && !['answer', 'changes'].includes(place.view) &&
      callout(plan.state === 'completed' ? 'completed' : 'unfinished', 'The answer has arrived', '', 'to-answer', 'Read it', { view: 'answer', step: '' }),
  ];
}

// A long text shows its start, and opens to show the rest.
const folded = (key, long, content) => long ? h('details', { class: 'folded', 'data-key': key }, h('summary', { 'data-key': `${key} summary` }, content)) : content;

export function showSummary(plan) {
  const { goal, constraints } = plan, isLong = text => text.length > 160 || text.includes('\n');
  const parts = Object.keys(statuses).filter(status => status !== 'skipped').map(status => [status === 'completed' ? doneAs(plan) : status, plan.tally[status] ?? 0]);
  draw(byId('summary'), [plan.version, plan.check_standings, plan.findings, ago(plan.updated), plan.run && Math.floor(Date.now() / 20_000), link({ step: '' })], () => [
    folded(`${plan.plan_id} goal`, isLong(goal), h('h1', { class: 'text', dir: 'auto' }, goal)),
    constraints && folded(`${plan.plan_id} constraints`, isLong(constraints), h('div', { class: 'constraints text muted' }, h('b', {}, 'Constraints: '), formatted(plan, constraints))),
    h('div', { class: 'facts' }, stateBadge(plan.check_failed && plan.state !== 'abandoned' ? 'check_failed' : plan.state),
      h('span', {}, plan.skips ? withSkips(plan) : `${plan.done} of ${count(plan.total, 'step')}`), h('span', {}, `Revision ${plan.revision}`),
      h('span', {}, `Updated ${ago(plan.updated)}`), h('code', { title: 'The plan’s id' }, plan.plan_id),
      h('div', { class: 'edits' }, editLinks(plan))),
    progress(parts, plan.done, plan.total),
    runStanding(plan), callouts(plan), findings(plan), checks(plan),
  ]);
}
