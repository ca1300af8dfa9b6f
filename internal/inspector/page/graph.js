import { byKey, draw, h, svg } from './dom.js';
import { layOut, route } from './layout.js';
import { remarks } from './model.js';
import { icon, statuses } from './status.js';

let layout;

function node({ step, x, y }) {
  const { nodeWidth, nodeHeight } = layout;
  return h('button', {
    class: `node ${step.shown}`, 'data-key': step.id, 'data-step': step.id, tabindex: -1, title: step.title,
    style: { left: `${x - nodeWidth / 2}px`, top: `${y}px`, width: `${nodeWidth}px`, height: `${nodeHeight}px` },
  },
  h('span', { class: 'node-head' }, icon(step.shown),
    h('span', { class: 'node-status' }, [statuses[step.shown].label, ...remarks(step)].join(' · ')),
    h('span', { class: 'id' }, step.id)),
  h('span', { class: 'node-title', dir: 'auto' }, step.title));
}

function edges(plan) {
  const paths = { met: '', unmet: '' };
  for (const [id, prerequisites] of layout.nearest) {
    for (const from of prerequisites) paths[plan.byId.get(from).status === 'completed' ? 'met' : 'unmet'] += route(layout, from, id);
  }
  return svg('svg', { class: 'edges', width: layout.width, height: layout.height, 'aria-hidden': 'true' },
    layout.bands.map(band => svg('rect', { class: 'band', x: 8, width: layout.width - 16, rx: 12, ...band })),
    svg('path', { class: 'unmet', d: paths.unmet }), svg('path', { class: 'met', d: paths.met }), svg('path', { class: 'traced' }));
}

// trace draws every edge of a step, including those that other edges imply.
function trace(view, plan, id) {
  const step = plan.byId.get(id);
  const paths = step ? [...step.depends_on.map(from => route(layout, from, id)), ...plan.dependents.get(id).map(to => route(layout, id, to))] : [];
  view.querySelector('.traced').setAttribute('d', paths.join(''));
}

export const graph = {
  label: 'Graph',

  show(view, plan, { found, selected }) {
    const width = Math.max(view.clientWidth, 240);
    draw(view, ['graph', plan.version, width], () => {
      layout = layOut(plan, width);
      return h('div', { class: 'graph', role: 'group', 'aria-label': 'Steps in layers. Arrow keys move between them.', style: { height: `${layout.height}px` } },
        edges(plan), layout.rows.flat().map(node));
    });
    const kept = new Set(found.map(step => step.id));
    for (const element of view.querySelectorAll('.node')) element.classList.toggle('faded', !kept.has(element.dataset.step));
    trace(view, plan, selected);
  },

  // neighbour is the element that a key leads to from a step's.
  neighbour(view, element, key) {
    const { rows } = layout, from = layout.nodes.get(element.dataset.step), order = rows.flat();
    const closest = row => row?.reduce((best, other) => Math.abs(other.x - from.x) < Math.abs(best.x - from.x) ? other : best);
    const to = {
      ArrowUp: closest(rows[from.row - 1]), ArrowDown: closest(rows[from.row + 1]),
      ArrowLeft: order[order.indexOf(from) - 1], ArrowRight: order[order.indexOf(from) + 1],
      Home: order[0], End: order.at(-1),
    }[key];
    return to && byKey(view, to.step.id);
  },
};
