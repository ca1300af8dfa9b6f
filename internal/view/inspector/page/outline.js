// The tree that the graph and the list draw: a plan's steps, under the sections of its file. A section is no step,
// but it folds as a parent does.
/** @import { Plan, Step, Tree } from './types.js' */
import { count, withSkips } from './format.js';
import { statuses } from './status.js';
import { ancestors, childrenOf, descendants } from './tree.js';

export const byUrgency = ['needs_approval', 'needs_input', 'blocked', 'expired', 'in_progress', 'ready'];

const separator = ' › ';

/**
 * Gives a parent or a section the progress of its children, and the most urgent status among all that it holds.
 * @param {Tree} tree
 * @param {Step} holder
 * @param {string} noun
 */
export function sumUp(tree, holder, noun) {
  const children = childrenOf(tree, holder.id), all = descendants(tree, holder.id);
  const [done, skips] = ['completed', 'skipped'].map(status => children.filter(step => step.status === status).length);
  const total = children.length - skips;
  holder.progress = skips ? withSkips({ done, total, skips }) : `${done} of ${count(total, noun)}`;
  holder.inside = holder.shown === 'pending' && byUrgency.find(status => all.some(step => step.shown === status));
}

/**
 * @param {string[]} paths
 * @returns {string[]} each without the headings that all of them start with
 */
function titles(paths) {
  const split = paths.map(path => path.split(separator));
  const shared = split[0].findIndex((heading, i) => split.some(other => other[i] !== heading || i === other.length - 1));
  return split.map(headings => headings.slice(shared).join(separator));
}

/**
 * @param {Plan} plan
 * @returns {Tree}
 */
export function outline(plan) {
  const filed = Map.groupBy(childrenOf(plan, '').filter(step => step.section), step => String(step.section));
  const paths = [...filed.keys()];
  if (paths.length < 2 || [...filed.values()].every(members => members.length === 1)) return plan;
  const names = titles(paths);
  const steps = plan.steps.flatMap(/** @returns {Step | Step[]} */ step => {
    const members = !step.parent && filed.get(step.section);
    if (!members) return step;
    const id = ` ${step.section}`, member = { ...step, parent: id }; // no step's id starts with a space
    if (step !== members[0]) return member;
    const left = members.filter(({ status }) => status !== 'skipped'), done = left.every(s => s.status === 'completed');
    const shown = left.length === 0 ? 'skipped' : done ? 'completed' : plan.closed ? 'unfinished' : 'pending';
    const { label } = statuses[shown], title = names[paths.indexOf(step.section)];
    return [{ id, title, isSection: true, status: shown, shown, label, standing: { label }, depends_on: [] }, member];
  });
  const tree = {
    steps, byId: new Map(steps.map(step => [step.id, step])), children: Map.groupBy(steps, step => step.parent ?? ''),
  };
  for (const step of steps) if (step.isSection) sumUp(tree, step, 'step');
  return tree;
}

/**
 * How a parent or section reads: while folded, as the most urgent step inside it.
 * @param {Step} step
 * @param {boolean} open
 */
export function face(step, open) {
  const inside = /** @type {keyof typeof statuses | false} */ ((!open || step.isSection) && step.inside);
  return inside ? { status: inside, label: statuses[inside].label } : { status: step.shown, label: step.label };
}

/**
 * What one view has folded. A parent or section starts as startsOpen first says, and opens for a step that is selected.
 * @param {(holder: Step, plan: Plan) => boolean} startsOpen
 */
export function folding(startsOpen) {
  const open = /** @type {Map<string, boolean>} */ (new Map());
  let last = { plan: '', selected: '' };
  return {
    /** @param {string} id */
    isOpen: id => open.get(id) ?? false,
    /** @type {(id: string, to: boolean) => void} */
    set(id, to) { open.set(id, to); },
    /**
     * Returns the ids of what is open.
     * @param {Plan} plan
     * @param {string} selected
     */
    follow(plan, selected) {
      const tree = plan.outline, fresh = last.plan !== plan.plan_id;
      if (fresh) open.clear();
      for (const step of tree.steps) {
        if (tree.children.has(step.id) && !open.has(step.id)) open.set(step.id, startsOpen(step, plan));
      }
      if (fresh || last.selected !== selected) for (const { id } of ancestors(tree, selected)) open.set(id, true);
      last = { plan: plan.plan_id, selected };
      return [...open.keys()].filter(id => open.get(id));
    },
  };
}
