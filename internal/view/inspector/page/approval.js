import { decide } from './api.js';
import { byId, draw, h, toast } from './dom.js';
import { data, heading, names, paragraph, prose, section, spec } from './fields.js';
import { count } from './format.js';
import { badge } from './status.js';

// The buttons wait this long, so that a click meant for what was there before decides nothing.
const armingDelay = 800;

let shown;

const input = ({ id, title, result, output }) => h('div', { class: 'card' },
  h('p', { class: 'card-title' }, heading('span', title), h('span', { class: 'id' }, id)),
  result && paragraph(result), data('Output', output));

const aboutStep = ([step], fields) => [
  heading('h2', step.title),
  prose('Why it is held', step.reason), spec(step, fields),
  step.inputs?.length > 0 && section('Its inputs', step.inputs.map(input)),
];

const aboutPlan = (steps, fields) => section(count(steps.length, 'step'), steps.map(step => h('div', { class: 'card' },
  h('p', { class: 'card-title' }, heading('span', step.title), h('span', { class: 'id' }, step.id)),
  prose('Why it is held', step.reason), spec(step, fields), names('Comes after', step.depends_on),
  step.approval && h('p', { class: 'muted' }, 'This step asks for its own approval when its turn comes.'))));

function question(hold, fields, changed) {
  const charter = [prose('Goal', hold.goal), prose('Constraints', hold.constraints)];
  return [
    h('p', { class: 'panel-status' }, badge('needs_approval'), h('span', { class: 'muted' }, hold.step_id ? `Step ${hold.step_id}` : 'The plan')),
    changed && h('p', { class: 'notice', role: 'alert' }, 'This changed while it was open. Read it again before you decide.'),
    hold.step_id
      ? [aboutStep(hold.steps, fields), charter]
      : [h('h2', {}, 'Review the plan'), charter, hold.steps?.length > 0 && aboutPlan(hold.steps, fields)],
    (hold.passages ?? []).map(({ title, text }) => section(title, h('pre', {}, text))),
  ];
}

function buttons(hold, decided) {
  const reason = h('input', { id: 'reason', placeholder: 'Your reason (optional)', 'aria-label': 'Your reason', autocomplete: 'off', maxlength: 10_000 });
  const problem = h('p', { class: 'problem', role: 'alert' });
  const send = approve => async () => {
    actions.disabled = true;
    try {
      await decide(hold, approve, reason.value.trim());
      toast(approve ? 'Approved. If the agent is waiting, tell it to go on.' : 'Denied. The agent must change its plan.');
      byId('panel').focus();
    } catch (failure) {
      problem.replaceChildren(h('span', {}, failure.message));
      actions.disabled = false;
    }
    decided();
  };
  const actions = h('fieldset', { class: 'actions', disabled: true },
    h('button', { id: 'deny', class: 'button', onclick: send(false) }, 'Deny'),
    h('button', { id: 'approve', class: 'button primary', onclick: send(true) }, 'Approve'));
  setTimeout(() => actions.disabled = false, armingDelay);
  return [h('h3', {}, `May the agent go ahead with this ${hold.step_id ? 'step' : 'plan'}?`), reason, problem, actions];
}

// showApproval shows a hold of a plan, or with null nothing.
export function showApproval(hold, plan, decided) {
  const { fields, may_decide: mayDecide } = plan ?? {};
  const changed = hold && shown?.plan_id === hold.plan_id && shown.step_id === hold.step_id && shown.token !== hold.token;
  shown = hold;
  draw(byId('question'), [hold?.token], () => hold && question(hold, fields, changed));
  draw(byId('decision'), [hold?.token, mayDecide], () => hold && (mayDecide
    ? buttons(hold, decided)
    : h('p', { class: 'muted' }, 'Only an approver can decide this. Your token does not have that role.')));
}
