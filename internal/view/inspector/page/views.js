// The tabs of a plan, and what the two views of its steps share: finding, selecting and moving by key.
import { answer } from './answer.js';
import { changes } from './changes.js';
import { byId, byKey, draw, h } from './dom.js';
import { graph } from './graph.js';
import { history } from './history.js';
import { list } from './list.js';
import { messages } from './messages.js';
import { current, matching } from './model.js';
import { enter, move, place } from './place.js';
import { statuses } from './status.js';
import { descendants } from './tree.js';

const views = { graph, list, changes, messages, history, answer };
const region = byId('view'), find = byId('find'), only = byId('only');

// tried is whether Enter has opened a match of the text to find.
let plan, found, anchor, tried, last = {};

const viewName = () => Object.hasOwn(views, place.view) ? place.view : 'graph';

function showTabs() {
  const tab = ([name, { label }]) => h('button', {
    id: `tab-${name}`, role: 'tab', 'data-key': name, 'aria-selected': String(name === viewName()), 'aria-controls': 'view',
    tabindex: name === viewName() ? 0 : -1, onclick: () => move({ view: name }),
  }, label, name === 'answer' && plan.answer && h('span', { class: 'dot', role: 'img', 'aria-label': 'has arrived' }));
  draw(byId('tabs'), [viewName(), Boolean(plan.answer)], () => Object.entries(views).map(tab));
  region.setAttribute('aria-labelledby', `tab-${viewName()}`);
}

function showFinder() {
  const chosen = only.value;
  draw(only, [plan.tally], () => [h('option', {}, 'All steps'), Object.entries(statuses).map(([status, { label }]) =>
    (plan.tally[status] || status === chosen) && h('option', { value: status }, `${label} (${plan.tally[status] ?? 0})`))]);
  only.options[0].value = '';
  only.value = chosen;
  found = matching(plan, { text: find.value, status: chosen });
  byId('found').textContent = find.value.trim() || chosen ? `${found.length} of ${plan.steps.length}` : '';
  byId('finder').hidden = !views[viewName()].neighbour;
}

// markSteps makes one step the view's single tab stop.
function markSteps(stop) {
  const elements = [...region.querySelectorAll('[data-step]')];
  stop ??= [document.activeElement, elementOf(place.step), elementOf(current(plan)?.id), elements[0]].find(e => elements.includes(e));
  for (const element of elements) {
    element.tabIndex = element === stop ? 0 : -1;
    element.ariaCurrent = element.dataset.step === place.step ? 'true' : null;
  }
}

const elementOf = id => byKey(region, views[viewName()].standIn?.(id) ?? id);

function reveal(id) {
  const element = elementOf(id);
  if (!element) return;
  anchor = id;
  const box = element.getBoundingClientRect(), frame = region.getBoundingClientRect();
  if (box.top < frame.top || box.bottom > frame.bottom) region.scrollTop += box.top - frame.top - (frame.height - box.height) / 2;
}

export function showViews(latest) {
  plan = latest;
  if (last.plan !== plan.plan_id) find.value = only.value = '';
  showTabs();
  showFinder();
  const view = views[viewName()], fresh = last.plan !== plan.plan_id || last.view !== view;
  region.dataset.view = viewName();
  view.show(region, plan, { found, filtered: Boolean(find.value.trim() || only.value), selected: place.step });
  if (fresh) region.scrollTop = 0;
  if (last.plan !== plan.plan_id) byId('plan').scrollTop = 0;
  if (view.neighbour) {
    markSteps();
    if (fresh || place.step && last.step !== place.step) reveal(place.step || current(plan)?.id);
  }
  last = { plan: plan.plan_id, view, step: place.step };
}

export function focusStep(id) {
  const element = views[viewName()].neighbour && elementOf(id);
  (element || byId('main')).focus();
  if (element) markSteps(element);
}

function setFold(id, open = !views[viewName()].folds.isOpen(id)) {
  views[viewName()].folds.set(id, open);
  showViews(plan);
  // In the graph, an unfolded section has no node.
  focusStep([id, ...descendants(plan.outline, id).map(step => step.id)].find(elementOf));
}

// foldByKey folds what a step holds, or else what holds it.
function foldByKey(id, open) {
  const { parent } = plan.outline.byId.get(id), holds = plan.outline.children.has(id);
  if (holds && open !== views[viewName()].folds.isOpen(id)) setFold(id, open);
  else if (parent && !open) setFold(parent, false);
}

region.addEventListener('click', event => {
  const { step, fold } = event.target.closest('[data-step], [data-fold]')?.dataset ?? {};
  if (fold) setFold(fold);
  else if (step && step === place.step && !place.form) byId('panel-text').focus();
  else if (step) enter({ step });
});

region.addEventListener('keydown', event => {
  if (!event.target.dataset.step || event.altKey || event.ctrlKey || event.metaKey) return;
  if (['+', '-'].includes(event.key)) return foldByKey(event.target.dataset.step, event.key === '+');
  const next = views[viewName()].neighbour(region, event.target, event.key);
  if (!next) return;
  event.preventDefault();
  focusStep(next.dataset.step);
  if (place.step && plan.byId.has(next.dataset.step)) move({ step: next.dataset.step });
});

byId('tabs').addEventListener('keydown', event => {
  const names = Object.keys(views), by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (!by || event.altKey) return;
  move({ view: names.at((names.indexOf(viewName()) + by) % names.length) });
  byId(`tab-${viewName()}`).focus();
});

for (const control of [find, only]) {
  control.addEventListener('input', () => {
    tried = false;
    showViews(plan);
    reveal(found[0]?.id);
  });
}

find.addEventListener('keydown', event => {
  if (event.key !== 'Enter' || !found.length) return;
  const next = tried ? found.findIndex(step => step.id === place.step) + 1 : 0;
  tried = true;
  enter({ step: found[next % found.length].id });
});

// A wrapped graph's rows shift with the width, so the step last looked at is brought back into view.
let width;
new ResizeObserver(() => requestAnimationFrame(() => {
  if (!plan || !region.clientWidth || region.clientWidth === width || viewName() !== 'graph') return;
  width = region.clientWidth;
  showViews(plan);
  reveal(place.step || anchor);
})).observe(region);
