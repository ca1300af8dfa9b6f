// The place is what the page shows: a plan, a view of it, the step whose changes that is of, a step, a form, and in a
// narrow window the menu of plans. It lives in the address's fragment.
import { credentials } from './transport.js';

export const place = { plan: '', view: '', of: '', step: '', form: '', menu: '' };

let onMove;

// A form belongs to its step, and the menu closes on any choice.
const after = to => ({ ...place, menu: '', ...'step' in to && { form: '' }, ...'view' in to && { of: '' }, ...to });

export const link = to => `#${new URLSearchParams(Object.entries(after(to)).filter(([, value]) => value))}`;

function read() {
  const fragment = new URLSearchParams(location.hash.slice(1));
  for (const name of Object.keys(place)) place[name] = fragment.get(name) ?? '';
  if (fragment.has('token')) {
    credentials.keepSecret(fragment.get('token'));
    history.replaceState(null, '', link({}));
  }
}

// move changes the place without adding to the browser's history.
export function move(to) {
  Object.assign(place, after({ menu: place.menu, ...to }));
  history.replaceState(history.state, '', link({ menu: place.menu }));
  onMove();
}

// enter opens a step or the menu. Where that covers the plan, Back uncovers it.
export function enter(to) {
  const covers = to.menu || to.step && !place.step && matchMedia('(max-width: 760px)').matches;
  if (covers) history.pushState({ from: link({}) }, '');
  move(to);
}

// leave closes what enter or a link opened.
export function leave(to) {
  move(to);
  if (history.state?.from === link({})) history.back();
}

export const loadAnew = () => location.reload();

export function followPlace(moved) {
  onMove = moved;
  read();
  addEventListener('hashchange', () => {
    read();
    onMove();
  });
}
