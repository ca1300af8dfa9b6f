// A host's frame has no address or history of its own, so the inspector's place.js is given these in their stead.

export const location = { hash: '' };

export const history = {
  state: null,
  /** @type {(state: unknown, unused: string, fragment: string) => void} */
  replaceState(_state, _unused, fragment) { location.hash = fragment; },
  pushState() {}, // Back belongs to the host
};

/** @param {string} fragment */
export function follow(fragment) {
  location.hash = fragment;
  dispatchEvent(new Event('hashchange'));
}
