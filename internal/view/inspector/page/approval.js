import { textWithDiffs } from './diff.js';
import { draw, h } from './dom.js';
import { data, heading, names, paragraph, prose, section, spec } from './fields.js';
import { count } from './format.js';
import { badge } from './status.js';

const input = ({ id, title, result, output }) => h('div', { class: 'card' },
  h('p', { class: 'card-title' }, heading('span', title), h('span', { class: 'id' }, id)),
  result && paragraph(result), data('Output', output));

// cards shows steps, each indented below its parent if that is among them.
function cards(noun, steps, fields) {
  const byId = new Map(steps.map(step => [step.id, step]));
  const depth = step => byId.has(step.parent) ? depth(byId.get(step.parent)) + 1 : 0;
  const below = Map.groupBy(steps, step => byId.has(step.parent) ? step.parent : '');
  const inOrder = id => (below.get(id) ?? []).flatMap(step => [step, ...inOrder(step.id)]);
  return steps.length > 0 && section(count(steps.length, noun), inOrder('').map(step => h('div', { class: 'card', style: { marginLeft: `${16 * depth(step)}px` } },
    h('p', { class: 'card-title' }, heading('span', step.title), h('span', { class: 'id' }, step.id)),
    step.parent && h('p', { class: 'muted' }, `Part of step ${step.parent}`),
    prose('Why it is held', step.reason), spec(step, fields), names('Comes after', step.depends_on),
    step.approval && h('p', { class: 'muted' }, 'This step asks for its own approval when its turn comes.'))));
}

function question(hold, { fields, files_denied: filesDenied }) {
  const [step, ...subSteps] = hold.steps, charter = [prose('Goal', hold.goal), prose('Constraints', hold.constraints)];
  const exhibits = (hold.exhibits ?? []).map(({ title, text, diff }) => section(title, diff ? textWithDiffs(text, 'exhibit') : h('pre', {}, text)));
  const denied = filesDenied && hold.kind === 'findings';
  const status = denied || hold.kind === 'review' ? badge('blocked', denied ? 'Denied' : 'Refused') : badge('needs_approval');
  return [
    h('p', { class: 'panel-status' }, status, h('span', { class: 'muted' }, hold.step_id ? `Step ${hold.step_id}` : 'The plan')),
    hold.kind === 'review' ? [h('h2', {}, 'The reviewer’s verdict'), exhibits, charter] : hold.step_id ? [
      heading('h2', step.title), prose('Why it is held', step.reason), spec(step, fields), cards('sub-step', subSteps, fields),
      step.inputs?.length > 0 && section('Its inputs', step.inputs.map(input)), exhibits, charter,
    ] : [h('h2', {}, hold.steps.length > 0 ? 'Review the plan' : 'Review the findings'), exhibits, charter, cards('step', hold.steps, fields)],
  ];
}

// showApproval shows what a hold of a plan covers, or with null nothing.
export const showApproval = (region, plan, hold) => draw(region, [hold?.token, plan?.files_denied], () => hold && question(hold, plan));
