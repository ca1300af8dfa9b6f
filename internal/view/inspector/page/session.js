// A loaded page serves one token. When that ends the page is emptied for good, and another token loads it
// anew, so nothing that one person typed, opened or asked for can reach the next.
import { loadAnew } from './place.js';
import { credentials } from './transport.js';

export const session = { token: /** @type {string | null} */ (null), ended: false };

export function beginSession() {
  session.token = credentials.token;
}

export function endSession() {
  session.ended = true;
  for (const region of document.querySelectorAll('#app, #needs-bar, #toast, #trouble')) region.remove();
}

/** Loads the page anew if it has been given another token, and reports whether it did. */
export function followToken() {
  if (!credentials.token || credentials.token === session.token) return false;
  beginSession();
  endSession();
  loadAnew();
  return true;
}

/**
 * Settles as a call does, or never if the session has ended by then.
 * @template T
 * @param {Promise<T>} call
 * @returns {Promise<T>}
 */
export const inSession = call => call.finally(() => session.ended ? new Promise(() => {}) : undefined);
