/** @import { Hold, Plan } from './types.js' */
import { decide } from './api.js';
import { holdParts, stopWatching, watch } from './changes.js';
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
const asking = hold => hold.steps.length === 0
  ? 'Do you accept this?'
  : `May the agent go ahead with this ${hold.step_id ? 'step' : 'plan'}?`;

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
  return draw(region, [state, armed, sending.busy], () => [
    notice(),
    h('h3', {}, asking(hold)),
    textBox(key, 'reason', {
      id: 'reason', placeholder: 'A reason or a condition (optional)', 'aria-label': 'Your reason',
    }),
    h('div', { class: 'actions' },
      sendButton('deny', 'Deny', { disabled: !armed, onclick: () => submit(key, hold, false) }),
      sendButton('approve', 'Approve', {
        primary: true, disabled: !armed || unread, onclick: () => submit(key, hold, true),
      })),
  ]);
}
