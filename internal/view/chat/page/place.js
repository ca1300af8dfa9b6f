// Stands in for the inspector's place.js. A host's frame has no address, so the place is kept in memory.

/** @typedef {{plan?: string, view?: string, step?: string}} Place */

export const place = { plan: '', view: '', step: '' };

let onMove = () => {};

/** @param {Place} to */
export const link = to => `#${new URLSearchParams({ ...place, ...to })}`;

/** @param {Place} to */
export function move(to) {
  Object.assign(place, to);
  onMove();
}

/** @param {() => void} moved */
export function followPlace(moved) {
  onMove = moved;
}
