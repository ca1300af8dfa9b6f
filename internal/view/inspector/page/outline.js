// The tree that the graph and the list draw: a plan's steps, under the sections of its file. A section is no step,
// but it folds as a parent does.
/** @import { Plan, Step, Tree } from './types.js' */
import { count, withSkips } from './format.js';
import { statuses } from './status.js';
import { ancestors, childrenOf, descendants } from './tree.js';

export const byUrgency = ['needs_approval', 'needs_input', 'blocked', 'expired', 'in_progress', 'ready'];

const separator = ' › ';

/**
 * Gives a parent or a section the progress of its members, and the most urgent status among all that it holds.
 * @param {Tree} tree
 * @param {Step} holder
 * @param {Step[]} members
 * @param {string} noun
 */
export function sumUp(tree, holder, members, noun) {
  const all = descendants(tree, holder.id);
  const [done, skips] = ['completed', 'skipped'].map(status => members.filter(step => step.status === status).length);
  const total = members.length - skips;
  holder.progress = skips ? withSkips({ done, total, skips }) : `${done} of ${count(total, noun)}`;
  holder.inside = holder.shown === 'pending' && byUrgency.find(status => all.some(step => step.shown === status));
}

/**
 * @param {Step[]} steps
 * @returns {number} how many headings all of them stand under, which tell none from another
 */
function sharedHeadings(steps) {
  const [first, ...others] = steps.map(step => String(step.section).split(separator));
  const differs = first.findIndex((heading, i) => others.some(other => other[i] !== heading));
  return differs < 0 ? first.length : differs;
}

/**
 * @param {Plan} plan
 * @returns {Tree}
 */
export function outline(plan) {
  const filed = childrenOf(plan, '').filter(step => step.section);
  const paths = new Set(filed.map(step => step.section)).size;
  if (paths < 2 || paths === filed.length) return plan;
  const shared = sharedHeadings(filed), members = /** @type {Map<string, Step[]>} */ (new Map());
  const steps = /** @type {Step[]} */ ([]);
  for (const step of plan.steps) {
    let { parent } = step;
    for (const title of !parent && step.section ? step.section.split(separator).slice(shared) : []) {
      const id = `${parent ?? ''} ${separator}${title}`; // no step's id starts with a space
      if (!members.has(id)) {
        members.set(id, []);
        const unknown = { status: '', shown: '', label: '', standing: { label: '' } };
        steps.push({ id, title, parent, isSection: true, depends_on: [], ...unknown });
      }
      members.get(id)?.push(step);
      parent = id;
    }
    steps.push({ ...step, parent });
  }
  const tree = {
    steps, byId: new Map(steps.map(step => [step.id, step])), children: Map.groupBy(steps, step => step.parent ?? ''),
  };
  for (const section of steps.filter(step => step.isSection)) {
    const all = members.get(section.id) ?? [], left = all.filter(({ status }) => status !== 'skipped');
    const done = left.every(({ status }) => status === 'completed');
    const shown = left.length === 0 ? 'skipped' : done ? 'completed' : plan.closed ? 'unfinished' : 'pending';
    Object.assign(section, { status: shown, shown, label: statuses[shown].label });
    sumUp(tree, section, all, 'step');
  }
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
