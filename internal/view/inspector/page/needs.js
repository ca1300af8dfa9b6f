// What waits for a person, across all plans: the list, its count in the tab, and the browser's notifications.
/** @import { Need } from './types.js' */
import { byId, draw, h, visible } from './dom.js';
import { count, withoutMarkup } from './format.js';
import { focusDecision } from './panel.js';
import { enter, link, move, place } from './place.js';
import { redraw } from './sending.js';
import { badge } from './status.js';

/** @type {Record<string, [status: string, label: string]>} */
const kinds = {
  approval: ['needs_approval', 'Approval'], question: ['needs_input', 'Question'],
  blocked: ['blocked', 'Blocked'], findings: ['partial', 'Findings'],
};

/** @type {Need[] | undefined} */
let needs;

/** @param {Need} need */
const keyOf = need => JSON.stringify([need.plan_id, need.kind, need.step_id, need.text]);

/** @param {Need} need */
const placeOf = ({ plan_id: plan, step_id: step = '' }) =>
  ({ plan, view: plan === place.plan ? place.view : '', step, form: step ? '' : 'review' });

/** @param {Need} need */
const isHere = need =>
  need.plan_id === place.plan && (need.step_id ? need.step_id === place.step : place.form === 'review');

/** @param {Need} need */
export function openNeed(need) {
  const at = placeOf(need);
  move({ plan: at.plan, view: at.view, step: '', menu: '' }); // where Back leads
  enter(at);
}

/** @param {Need} need */
function goTo(need) {
  focusDecision(placeOf(need));
  openNeed(need);
}

export function goToNextNeed() {
  if (needs?.length) goTo(needs[(needs.findIndex(isHere) + 1) % needs.length]);
}

/** @param {Need[]} fresh */
function notify(fresh) {
  if (fresh.length === 0 || document.hasFocus() || globalThis.Notification?.permission !== 'granted') return;
  const more = fresh.length > 1 ? ` (and ${fresh.length - 1} more)` : '';
  try {
    const body = visible(fresh[0].text + more);
    new Notification('planstep needs you', { body, tag: keyOf(fresh[0]) }).onclick = () => {
      focus();
      goTo(fresh[0]);
    };
  } catch {
    // On a phone only a service worker may notify. The tab's title still counts.
  }
}

/** @param {Need[]} latest */
export function followNeeds(latest) {
  const known = new Set((needs ?? latest).map(keyOf));
  notify(latest.filter(need => !known.has(keyOf(need))));
  needs = latest;
}

/** @param {number} n */
export function showCountInIcon(n) {
  const picture = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 32 32"><rect width="32" height="32" rx="8"
    fill="#f2b84b"/><text x="16" y="24" text-anchor="middle" font-family="sans-serif" font-size="23"
    font-weight="700" fill="#1a1e27">${n > 9 ? '9+' : n}</text></svg>`;
  const icon = document.querySelector('link[rel=icon]');
  const href = n ? `data:image/svg+xml,${encodeURIComponent(picture)}` : 'icon.svg';
  if (icon?.getAttribute('href') !== href) icon?.setAttribute('href', href);
}

/**
 * @param {Need} need
 * @param {number} i
 * @param {Need[]} all
 */
function item(need, i, all) {
  const [status, label] = kinds[need.kind];
  return h('li', {},
    all[i - 1]?.plan_id !== need.plan_id && h('p', { class: 'need-plan clipped', dir: 'auto' }, need.goal),
    h('a', {
      class: 'need', href: link(placeOf(need)), 'data-kind': need.kind, 'data-key': keyOf(need),
      'aria-current': isHere(need) && 'true', onclick: () => focusDecision(placeOf(need)),
    }, badge(status, label), h('span', { class: 'need-text', dir: 'auto' }, withoutMarkup(need.text))));
}

export function showNeeds() {
  const all = needs ?? [], most = 50, mayOffer = globalThis.Notification?.permission === 'default';
  draw(byId('needs'), [all, all.findIndex(isHere), link({})], () => all.length > 0 && [
    h('h2', {}, 'Needs you', h('span', { class: 'tally' }, all.length),
      h('kbd', { title: 'Press N for the next' }, 'N')),
    h('ul', {}, all.slice(0, most).map(item)),
    all.length > most && h('p', { class: 'need-plan' }, `And ${all.length - most} more.`),
  ]);
  draw(byId('needs-bar'), all.length, () => all.length > 0 &&
    h('button', { onclick: () => enter({ menu: 'open' }) },
      `${count(all.length, 'thing')} ${all.length === 1 ? 'needs' : 'need'} you`));
  draw(byId('notifying'), mayOffer, () => mayOffer && h('button', {
    class: 'quiet', onclick: () => Notification.requestPermission().then(redraw),
  }, 'Notify me when I am needed'));
}
