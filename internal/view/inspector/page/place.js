// The place is what the page shows: a plan, a view of it and a step. It lives in the address's fragment.
import { credentials } from './transport.js';

export const place = { plan: '', view: '', step: '' };

let onMove;

export const link = to => `#${new URLSearchParams(Object.entries({ ...place, ...to }).filter(([, value]) => value))}`;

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
  Object.assign(place, to);
  history.replaceState(null, '', link({}));
  onMove();
}

export function followPlace(moved) {
  onMove = moved;
  read();
  addEventListener('hashchange', () => {
    read();
    onMove();
  });
}
