import { draw, h } from './dom.js';
import { remarks } from './model.js';
import { badge } from './status.js';
import { ancestors } from './tree.js';

function after(step) {
  const most = 3, rest = step.depends_on.length - most;
  return step.depends_on.length > 0 && `after ${step.depends_on.slice(0, most).join(', ')}${rest > 0 ? ` and ${rest} more` : ''}`;
}

const outcome = step => ({ blocked: step.failures?.at(-1)?.result, skipped: step.explanation }[step.status] ?? step.standing.question?.question ?? step.result ?? step.notes?.at(-1));

const row = (step, depth) => h('li', { 'aria-level': depth + 1 }, h('button', { class: `row ${step.shown} depth-${depth}`, 'data-key': step.id, 'data-step': step.id, tabindex: -1 },
  badge(step.shown, step.label),
  h('span', { class: 'row-text' },
    h('span', { class: 'row-title', dir: 'auto' }, step.title),
    h('span', { class: 'row-note' }, [...remarks(step), outcome(step)?.slice(0, 300) || after(step)].filter(Boolean).join(' · '))),
  h('span', { class: 'id' }, step.id)));

export const list = {
  label: 'List',

  show(view, plan, { found, filtered }) {
    draw(view, ['list', plan.version, filtered, found.map(step => step.id)], () => found.length
      ? h('ol', { class: 'rows', 'aria-label': 'Steps in plan order. Arrow keys move between them.' }, found.map(step => row(step, filtered ? 0 : ancestors(plan, step.id).length)))
      : h('p', { class: 'empty' }, 'No step matches.'));
  },

  neighbour(view, element, key) {
    const rows = [...view.querySelectorAll('.row')], i = rows.indexOf(element);
    return { ArrowUp: rows[i - 1], ArrowDown: rows[i + 1], Home: rows[0], End: rows.at(-1) }[key];
  },
};
