// The panel beside the plan: a step, what a person is asked about it, or a form.
/** @import { Hold, Plan } from './types.js' */
import { showApproval } from './approval.js';
import { showAsking } from './asking.js';
import { showDecision } from './decision.js';
import { draw, h } from './dom.js';
import { showEditor } from './editor.js';
import { showNoteBox } from './messages.js';
import { place } from './place.js';
import { labelFields, sending, showRefusal } from './sending.js';
import { showStep } from './step.js';

/** @param {string} id */
const part = id => /** @type {HTMLElement} */ (document.getElementById(id));

let showing = '', lastOpened = '';
/** @type {Partial<typeof place> | null} */
let focusAt = null;

/**
 * Has the focus go to what a place asks of the person, once that is on the screen.
 * @param {Partial<typeof place>} at
 */
export function focusDecision(at) {
  focusAt = at;
}

/**
 * @param {Plan | null} plan
 * @param {Hold | null | undefined} held what waits at this place, or undefined until that is known
 */
export function showPanel(plan, held) {
  const selected = plan?.byId.get(place.step), panel = part('panel'), text = part('panel-text');
  const hadFocus = panel.contains(document.activeElement);
  const editing = showEditor(part('editor'), part('saving'), plan, selected);
  const step = editing ? undefined : selected, hold = editing ? null : held ?? null;
  const reviewing = Boolean(plan) && !selected && place.form === 'review';
  panel.hidden = !step && !editing && !reviewing;

  showApproval(part('question'), plan, hold);
  showDecision(part('decision'), plan, hold, place.step);
  showAsking(part('asking'), plan, step);
  showNoteBox(part('noting'), step ? plan : null, place.step);
  const nothingWaits = reviewing && held === null;
  if (step) showStep(part('step'), plan, step, hold);
  else draw(part('step'), nothingWaits, () => nothingWaits && h('h2', {}, 'Nothing waits for your review'));

  const now = panel.hidden ? '' : `${place.form} ${place.step}`, moved = now !== showing;
  showing = now;
  const opening = `${place.plan} ${now}`;
  if (opening !== lastOpened && (now || !lastOpened.startsWith(`${place.plan} `))) {
    lastOpened = opening;
    sending.refusal = '';
  }
  if (plan) labelFields(plan.fields);
  const refusal = part('refusal'), home = panel.hidden ? part('main') : part('panel-foot');
  if (refusal.parentElement !== home) home.prepend(refusal);
  showRefusal(refusal);

  if (moved) text.scrollTop = 0;
  if (panel.hidden) return;
  // In a narrow window the panel takes the plan's place. A button that has been used may be gone.
  const opened = moved && (place.form || !part('main').checkVisibility());
  const note = /** @type {HTMLTextAreaElement | null} */ (document.getElementById('step-note'));
  if (opened) text.focus({ preventScroll: true });
  else if (hadFocus && !panel.contains(document.activeElement)) (note?.value ? note : text).focus({ preventScroll: true });
  if (focusAt?.plan === place.plan && focusAt.step === place.step && held !== undefined) {
    focusAt = null;
    ([part('decision'), part('asking')].find(region => region.hasChildNodes()) ?? text).focus();
  }
}
