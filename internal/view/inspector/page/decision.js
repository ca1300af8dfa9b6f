/** @import { Hold, Plan } from './types.js' */
import { decide } from './api.js';
import { holdParts, stopWatching, watch } from './watch.js';
import { draw, h } from './dom.js';
import { discard, draft, textBox } from './drafts.js';
import { Failure } from './failure.js';
import { redraw, send, sendButton, sending } from './sending.js';

// The buttons wait this long, so that a click meant for what was there before decides nothing.
const armingDelay = 800;

let onScreen = { token: '', armed: false };

/** Holds that this page has decided. One stays on the screen until the plan is read again. */
const decided = new WeakSet();

/** @param {string} token */
function arm(token) {
  if (token === onScreen.token) return;
  onScreen = { token, armed: false };
  const shown = onScreen;
  if (!token) return;
  setTimeout(() => {
    shown.armed = true;
    redraw();
  }, armingDelay);
}

/** @param {Hold} hold */
const asking = ({ kind }) => ({ findings: 'Do you accept this?', review: 'Do you approve the work all the same?' })[kind]
  ?? `May the agent go ahead with this ${kind}?`;

/**
 * @param {string} key
 * @param {Plan} plan
 */
function reasonBox(key, { longest_message: longest }) {
  const box = textBox(key, 'reason', {
    id: 'reason', placeholder: 'A reason or a condition (optional)', 'aria-label': 'Your reason',
  });
  const warning = h('p', { id: 'too-long', class: 'notice', role: 'status' },
    `The agent’s reply holds only the first ${longest} bytes of this. It is told that the history has the rest.`);
  const measure = () => warning.hidden = new Blob([JSON.stringify(box.value.trim())]).size - '""'.length <= longest;
  box.addEventListener('input', measure);
  measure();
  return [box, warning];
}

/**
 * @param {string} key
 * @param {Hold} hold
 * @param {boolean} approve
 */
function submit(key, hold, approve) {
  const what = `Your ${approve ? 'approval' : 'denial'} of ${hold.step_id ? `step ${hold.step_id}` : 'the plan'}`;
  return send(approve ? 'approve' : 'deny', what, async () => {
    const { applied } = await decide(hold, approve, (draft(key).reason ?? '').trim());
    if (!applied) throw new Failure([{ code: 'outrun', message: 'Someone had already approved it.' }]);
    decided.add(hold);
    discard(key);
    stopWatching(key);
    return approve
      ? 'Approved. If the agent has stopped, tell it to go on.'
      : 'Denied. The agent must change its plan.';
  });
}

/**
 * Shows Approve and Deny for a hold, or with null nothing.
 * @param {HTMLElement} region
 * @param {Plan | null} plan
 * @param {Hold | null} hold
 * @param {string} stepId the step that the person opened, for which a hold of the whole plan may stand
 */
export function showDecision(region, plan, hold, stepId) {
  arm(hold?.token ?? '');
  if (!plan || !hold || decided.has(hold)) return draw(region, null, () => null);
  if (!plan.may_decide) {
    return draw(region, 'no role', () =>
      h('p', { class: 'muted' }, 'Only an approver can decide this. Your token does not have that role.'));
  }
  const key = `${hold.plan_id} decide ${stepId}`, { armed } = onScreen;
  const { unread, notice, state } = watch(key, { token: hold.token, parts: holdParts(hold, plan.fields) });
  const denied = plan.files_denied && hold.kind === 'findings';
  return draw(region, [state, armed, denied, sending.busy], () => [
    notice(),
    h('h3', {}, denied ? 'This was denied. The agent must put the files back.' : asking(hold)),
    reasonBox(key, plan),
    h('div', { class: 'actions' },
      !denied && sendButton('deny', 'Deny', { disabled: !armed, onclick: () => submit(key, hold, false) }),
      sendButton('approve', denied ? 'Approve after all' : 'Approve', {
        primary: !denied, disabled: !armed || unread, onclick: () => submit(key, hold, true),
      })),
  ]);
}
