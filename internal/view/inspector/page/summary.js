import { byId, draw, h } from './dom.js';
import { ago, count } from './format.js';
import { link } from './place.js';
import { icon, progress, stateBadge, statuses } from './status.js';

function callout(plan) {
  if (plan.held.length === 0) return null;
  const subject = plan.plan_held ? 'This plan waits' : plan.held.length === 1 ? 'A step waits' : `${count(plan.held.length, 'step')} wait`;
  return h('p', { class: 'callout' }, icon('needs_approval'),
    h('span', { class: 'clipped' }, h('b', {}, `${subject} for approval`), !plan.plan_held && h('span', { class: 'which' }, `: ${plan.byId.get(plan.held[0]).title}`)),
    h('a', { id: 'review', class: 'button', href: link({ step: plan.held[0] }), 'data-key': 'review' }, 'Review'));
}

// A long text shows its start, and opens to show the rest.
const folded = (key, long, content) => long ? h('details', { class: 'folded', 'data-key': key }, h('summary', { 'data-key': `${key} summary` }, content)) : content;

export function showSummary(plan) {
  const { goal, constraints } = plan, isLong = text => text.length > 160 || text.includes('\n');
  const parts = Object.keys(statuses).filter(status => status !== 'skipped').map(status => [status, plan.tally[status] ?? 0]);
  draw(byId('summary'), [plan.version, ago(plan.updated), link({ step: '' })], () => [
    folded(`${plan.plan_id} goal`, isLong(goal), h('h1', { class: 'text', dir: 'auto' }, goal)),
    constraints && folded(`${plan.plan_id} constraints`, isLong(constraints), h('p', { class: 'text muted', dir: 'auto' }, h('b', {}, 'Constraints: '), constraints)),
    h('p', { class: 'facts' }, stateBadge(plan.state),
      h('span', {}, `${plan.done} of ${count(plan.total, 'step')}`), h('span', {}, `Revision ${plan.revision}`),
      h('span', {}, `Updated ${ago(plan.updated)}`), h('code', { title: 'The plan’s id' }, plan.plan_id)),
    progress(parts, plan.done, plan.total),
    callout(plan),
  ]);
}
