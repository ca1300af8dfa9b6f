import { byId, draw, h } from './dom.js';
import { editLinks } from './editor.js';
import { ago, count, withSkips } from './format.js';
import { link, place } from './place.js';
import { icon, progress, stateBadge, statuses } from './status.js';
import { checks, findings } from './trust.js';

const callout = (status, what, which, id, action, to) => h('p', { class: `callout ${status}` }, icon(status),
  h('span', { class: 'clipped' }, h('b', {}, what), which && h('span', { class: 'which' }, `: ${which}`)),
  h('a', { id, class: 'button', href: link(to), 'data-key': id }, action));

const waiting = ids => ids.length === 1 ? 'A step waits' : `${count(ids.length, 'step')} wait`;

function callouts(plan) {
  const [held] = plan.held, [asking] = plan.asking, review = held ? { step: held } : { step: '', form: 'review' };
  return [
    plan.plan_held ? callout('needs_approval', 'This plan waits for approval', '', 'review', 'Review', review)
      : held && callout('needs_approval', `${waiting(plan.held)} for approval`, plan.byId.get(held).title, 'review', 'Review', review),
    asking && callout('needs_input', `${waiting(plan.asking)} for an answer`, plan.standing[asking].question?.question, 'to-question', 'Answer', { step: asking }),
    plan.answer && place.view !== 'answer' && callout('completed', 'The answer has arrived', '', 'to-answer', 'Read it', { view: 'answer', step: '' }),
  ];
}

// A long text shows its start, and opens to show the rest.
const folded = (key, long, content) => long ? h('details', { class: 'folded', 'data-key': key }, h('summary', { 'data-key': `${key} summary` }, content)) : content;

export function showSummary(plan) {
  const { goal, constraints } = plan, isLong = text => text.length > 160 || text.includes('\n');
  const parts = Object.keys(statuses).filter(status => status !== 'skipped').map(status => [status, plan.tally[status] ?? 0]);
  draw(byId('summary'), [plan.version, plan.check_standings, plan.findings, ago(plan.updated), link({ step: '' })], () => [
    folded(`${plan.plan_id} goal`, isLong(goal), h('h1', { class: 'text', dir: 'auto' }, goal)),
    constraints && folded(`${plan.plan_id} constraints`, isLong(constraints), h('p', { class: 'text muted', dir: 'auto' }, h('b', {}, 'Constraints: '), constraints)),
    h('div', { class: 'facts' }, stateBadge(plan.check_failed && !plan.closed ? 'check_failed' : plan.state),
      h('span', {}, plan.skips ? withSkips(plan) : `${plan.done} of ${count(plan.total, 'step')}`), h('span', {}, `Revision ${plan.revision}`),
      h('span', {}, `Updated ${ago(plan.updated)}`), h('code', { title: 'The plan’s id' }, plan.plan_id),
      h('div', { class: 'edits' }, editLinks(plan))),
    progress(parts, plan.done, plan.total),
    callouts(plan), findings(plan), checks(plan),
  ]);
}
