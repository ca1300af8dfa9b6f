import { byKey, draw, h, svg } from './dom.js';
import { stepId } from './format.js';
import { layOut, route } from './layout.js';
import { current, remarks } from './model.js';
import { face, folding } from './outline.js';
import { icon } from './status.js';
import { ancestors, childrenOf, fold } from './tree.js';

// A long plan starts with only the section unfolded where the work is.
const folds = folding((holder, plan) => Boolean(holder.isSection) &&
  (plan.steps.length <= 20 || ancestors(plan.outline, current(plan)?.id).includes(holder)));
// folded is the plan as its folds leave it.
let layout, folded;

const bounds = ({ x, y, width, height }) => ({ left: `${x - width / 2}px`, top: `${y}px`, width: `${width}px`, height: `${height}px` });

function node({ step, ...box }) {
  const open = folds.isOpen(step.id), { status, label } = face(step, open);
  return h('button', {
    class: `node ${status}${step.progress && !open ? ' stack' : ''}`, 'data-key': step.id, 'data-step': step.id,
    'data-fold': step.isSection && step.id, tabindex: -1, title: step.title, style: bounds(box),
  },
  h('span', { class: 'node-head' }, icon(status), h('span', { class: 'node-status' }, [label, ...remarks(step)].join(' · ')), !step.isSection && stepId(step.id)),
  h('span', { class: 'node-title', dir: 'auto' }, step.title),
  step.status === 'in_progress' && step.agent && h('span', { class: 'agent clipped', title: step.agent }, step.agent));
}

const toggle = (tree, { step, x, y, width, height }) => step.progress && !folds.isOpen(step.id) && h('button', {
  class: 'unfold', 'data-fold': step.id, tabindex: -1, 'aria-expanded': 'false',
  'aria-label': `What is in ${step.title}`, style: { left: `${x + width / 2 - 10}px`, top: `${y + height - 11}px` },
}, `+ ${childrenOf(tree, step.id).length}`);

const band = box => h('div', { class: 'band', style: bounds(box) });

function bandHeading(tree, { path, x, y, width }) {
  const holders = path.map(id => tree.byId.get(id));
  return h('button', {
    class: 'band-heading', 'data-fold': path.at(-1), tabindex: -1, 'aria-expanded': 'true',
    style: { left: `${x - width / 2 + 6}px`, top: `${y + 6}px`, maxWidth: `${width - 12}px` },
  }, h('b', { class: 'clipped', dir: 'auto' }, holders.map(({ title }) => title).join(' › ')), h('span', { class: 'muted' }, holders.at(-1).progress));
}

const frame = box => h('p', { class: 'frame', style: bounds(box) }, `${box.size} independent steps`);

// edges stop at a frame, where one stands for all that join the same two boxes.
function edges(plan) {
  const { outermost, tiers, nearest } = layout, met = new Map(tiers.flat().map(box => [box, new Map()]));
  for (const [id, prerequisites] of nearest) {
    const sources = met.get(outermost.get(id));
    for (const from of prerequisites) {
      sources.set(outermost.get(from), sources.get(outermost.get(from)) !== false && plan.byId.get(from).status === 'completed');
    }
  }
  const paths = { unmet: '', met: '', traced: '' };
  for (const [to, sources] of met) {
    for (const [from, completed] of sources) paths[completed ? 'met' : 'unmet'] += route(tiers, from, to);
  }
  return svg('svg', { class: 'edges', width: layout.width, height: layout.height, 'aria-hidden': 'true' },
    Object.entries(paths).map(([kind, d]) => svg('path', { class: kind, d })));
}

// trace draws every edge of a step from node to node, including those that other edges imply.
function trace(view, plan, id) {
  const edge = (from, to) => route(layout.rows, layout.nodes.get(from), layout.nodes.get(to)), step = plan.byId.get(id);
  const paths = step ? [...step.depends_on.map(from => edge(from, id)), ...plan.dependents.get(id).map(to => edge(id, to))] : [];
  view.querySelector('.traced').setAttribute('d', paths.join(''));
}

export const graph = {
  label: 'Graph',
  folds,

  show(view, plan, { found, selected }) {
    const width = Math.max(view.clientWidth, 240);
    draw(view, ['graph', plan.version, width, folds.follow(plan, selected)], () => {
      folded = fold(plan.outline, folds.isOpen);
      layout = layOut(folded, width);
      return h('div', { class: 'graph', role: 'group', 'aria-label': 'Steps in layers. Arrow keys move between them.', style: { height: `${layout.height}px` } },
        layout.bands.map(band), layout.tiers.flat().filter(box => !box.step).map(frame), edges(plan.outline),
        layout.bands.map(box => bandHeading(plan.outline, box)), layout.rows.flat().map(box => [node(box), toggle(plan.outline, box)]));
    });
    const kept = new Set(found.map(step => folded.standIn(step.id)));
    for (const element of view.querySelectorAll('.node')) element.classList.toggle('faded', !kept.has(element.dataset.step));
    trace(view, folded, selected);
  },

  // standIn is the step that is drawn for one: itself, or the parent into which it is folded.
  standIn: id => folded.standIn(id),

  // neighbour is the element that a key leads to from a step's.
  neighbour(view, element, key) {
    const { rows } = layout, from = layout.nodes.get(element.dataset.step), order = rows.flat();
    const closest = row => row?.reduce((best, other) => Math.abs(other.x - from.x) < Math.abs(best.x - from.x) ? other : best);
    const to = {
      ArrowUp: closest(rows[from.level - 1]), ArrowDown: closest(rows[from.level + 1]),
      ArrowLeft: order[order.indexOf(from) - 1], ArrowRight: order[order.indexOf(from) + 1],
      Home: order[0], End: order.at(-1),
    }[key];
    return to && byKey(view, to.step.id);
  },
};
