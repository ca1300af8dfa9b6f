// Steps and their sub-steps.
/** @import { Step, Tree } from './types.js' */

/**
 * @param {Tree} plan
 * @param {string} id a step's, or '' for the top level
 */
export const childrenOf = (plan, id) => plan.children.get(id) ?? [];

/**
 * Each step comes before its own sub-steps.
 * @param {Tree} plan
 * @param {string} id
 * @returns {Step[]}
 */
export const descendants = (plan, id) => childrenOf(plan, id).flatMap(child => [child, ...descendants(plan, child.id)]);

/**
 * The outermost comes first.
 * @param {Tree} plan
 * @param {string} id
 * @returns {Step[]}
 */
export function ancestors(plan, id) {
  const parent = plan.byId.get(plan.byId.get(id)?.parent ?? '');
  return parent ? [...ancestors(plan, parent.id), parent] : [];
}

/**
 * The steps that a graph shows when only some parents are unfolded, each with all that it waits for among them.
 * @param {Tree} plan
 * @param {(id: string) => boolean} isOpen
 */
export function fold(plan, isOpen) {
  /** @param {string} id */
  const standIn = id => ancestors(plan, id).find(step => !isOpen(step.id))?.id ?? id;
  const shown = plan.steps.filter(step => standIn(step.id) === step.id && !(step.isSection && isOpen(step.id)));
  const waits = new Map(shown.map(step => [step.id, /** @type {Set<string>} */ (new Set())]));
  /** @type {[string, string][]} */
  const intoFolds = [];
  for (const step of plan.steps) {
    const to = standIn(step.id);
    if (to === step.id && step.parent) waits.get(step.parent)?.add(to);
    for (const id of [step, ...ancestors(plan, step.id)].flatMap(each => each.depends_on)) {
      const from = standIn(id);
      if (from !== to && from !== id) intoFolds.push([from, to]);
      else if (from !== to) waits.get(to)?.add(from);
    }
  }
  // Two folded parents may each hold a step that waits for one in the other. Layers cannot show both edges.
  for (const [from, to] of intoFolds) {
    if (waits.get(to)?.has(from)) continue;
    const above = new Set([from]);
    for (const id of above) waits.get(id)?.forEach(next => above.add(next));
    if (!above.has(to)) waits.get(to)?.add(from);
  }
  // A step's bands are what is unfolded round it, outermost first. An unfolded parent ends its own.
  const steps = shown.map(step => ({
    ...step, depends_on: [...waits.get(step.id) ?? []],
    bands: [...ancestors(plan, step.id), step].map(({ id }) => id).filter(isOpen),
  }));
  return { steps, standIn, ...links(steps) };
}

/** @param {Step[]} steps */
export function links(steps) {
  const dependents = new Map(steps.map(step => [step.id, /** @type {string[]} */ ([])]));
  for (const step of steps) for (const id of step.depends_on) dependents.get(id)?.push(step.id);
  return { byId: new Map(steps.map(step => [step.id, step])), dependents };
}
