import { draw, h } from './dom.js';
import { remarks } from './model.js';
import { face, folding } from './outline.js';
import { badge } from './status.js';
import { ancestors, descendants } from './tree.js';

// In a long plan, a section with nothing left to do starts folded.
const folds = folding((holder, plan) => !holder.isSection || plan.steps.length <= 20 || holder.shown !== 'completed');

function after(step) {
  const most = 3, rest = step.depends_on.length - most;
  return step.depends_on.length > 0 && `after ${step.depends_on.slice(0, most).join(', ')}${rest > 0 ? ` and ${rest} more` : ''}`;
}

const outcome = step => ({ blocked: step.failures?.at(-1)?.result, skipped: step.explanation }[step.status] ?? step.standing.question?.question ?? step.result ?? step.notes?.at(-1));

function row(step, depth, foldable) {
  const open = folds.isOpen(step.id), { status, label } = face(step, open || !foldable), expanded = foldable && String(open);
  const item = h('li', { 'aria-level': depth + 1 },
    h('button', {
      class: `row ${status}${step.isSection ? ' section' : ''}`, 'data-key': step.id, 'data-step': step.id, tabindex: -1,
      'data-fold': step.isSection && step.id, 'aria-expanded': expanded,
    },
    badge(status, label),
    h('span', { class: 'row-text' },
      h('span', { class: 'row-title', dir: 'auto' }, step.title),
      h('span', { class: 'row-note' }, [step.shown === 'in_progress' && step.agent, ...remarks(step), outcome(step)?.slice(0, 300) || after(step)].filter(Boolean).join(' · '))),
    !step.isSection && h('span', { class: 'id' }, step.id)),
    foldable && h('button', { class: 'twist', 'data-fold': step.id, tabindex: -1, 'aria-expanded': expanded, 'aria-label': `What is in ${step.title}` }));
  item.style.setProperty('--depth', depth);
  return item;
}

function treeRows(tree) {
  return descendants(tree, '').map(step => {
    const above = ancestors(tree, step.id);
    return above.every(({ id }) => folds.isOpen(id)) && row(step, above.length, tree.children.has(step.id));
  });
}

export const list = {
  label: 'List',
  folds,

  show(view, plan, { found, filtered, selected }) {
    draw(view, ['list', plan.version, filtered && found.map(step => step.id), folds.follow(plan, selected)], () => found.length
      ? h('ol', { class: 'rows', 'aria-label': 'Steps in plan order. Arrow keys move between them.' }, filtered ? found.map(step => row(step, 0, false)) : treeRows(plan.outline))
      : h('p', { class: 'empty' }, 'No step matches.'));
  },

  neighbour(view, element, key) {
    const rows = [...view.querySelectorAll('.row')], i = rows.indexOf(element);
    return { ArrowUp: rows[i - 1], ArrowDown: rows[i + 1], Home: rows[0], End: rows.at(-1) }[key];
  },
};
