// The page's only way to the server, here over HTTP. To carry the page another way, put in this
// module's place one that exports the same three names: credentials, read and write.
import { Failure } from './failure.js';

// A launch's secret dies with its process, so every tab may share it. A token that was typed may
// last for months, and is kept for this tab alone.
const key = 'planstep-token';
// A tab that is duplicated or restored has a copy of the token, out of this one's reach. So every tab can see
// when the last signing out was, and a typed token counts only if that was so when it was typed.
const signedOut = 'planstep-signed-out';

function typedToken() {
  const then = sessionStorage.getItem(signedOut) ?? '', now = localStorage.getItem(signedOut) ?? '';
  if (then !== now) sessionStorage.removeItem(key);
  return sessionStorage.getItem(key);
}

function forget() {
  sessionStorage.removeItem(key);
  localStorage.removeItem(key);
}

export const credentials = {
  get token() { return typedToken() ?? localStorage.getItem(key); },
  get typed() { return typedToken() !== null; },
  /** @param {string} secret */
  keepSecret(secret) { forget(); localStorage.setItem(key, secret); },
  /** @param {string} token */
  keepTyped(token) {
    forget();
    sessionStorage.setItem(signedOut, localStorage.getItem(signedOut) ?? '');
    sessionStorage.setItem(key, token);
  },
  signOut() { forget(); localStorage.setItem(signedOut, String(Date.now())); },
};

/**
 * Calls one of the operations of the Go package desk. It resolves to the reply, or rejects with a Failure.
 * @callback Send
 * @param {string} operation
 * @param {string} planId empty if the operation is about no one plan
 * @param {Record<string, any>} request
 * @returns {Promise<any>}
 */

/** @type {Send} */
export function read(operation, planId, request) {
  if (operation === 'plans') return exchange(`?${new URLSearchParams(request)}`, {});
  if (operation === 'plan') return exchange(at(planId), request.seen ? { 'If-None-Match': `"${request.seen}"` } : {});
  return exchange(`${at(planId)}/${operation}?${new URLSearchParams(request)}`, {});
}

/** @type {Send} */
export function write(operation, planId, request) {
  const headers = { 'Content-Type': 'application/json' };
  return exchange(`${at(planId)}/${operation}`, headers, { method: 'POST', body: JSON.stringify(request) });
}

/** @param {string} planId */
const at = planId => `/${encodeURIComponent(planId)}`;

/**
 * @param {string} path
 * @param {Record<string, string>} headers
 * @param {RequestInit} [options]
 */
async function exchange(path, headers, options) {
  // Other characters cannot go in a header, and are in no token.
  if (credentials.token) headers.Authorization = `Bearer ${credentials.token.replace(/[^!-~]/g, '?')}`;
  let response, text;
  try {
    response = await fetch(`api/plans${path}`, { headers, signal: AbortSignal.timeout(30_000), ...options });
    text = await response.text();
  } catch {
    throw new Failure([{ code: 'no_answer', message: 'planstep does not answer. It may have stopped.' }]);
  }
  if (response.status === 304) return null;
  const body = response.headers.get('Content-Type')?.startsWith('application/json') ? JSON.parse(text) : undefined;
  if (response.ok && body !== undefined) return body;
  if (body?.problems?.length > 0) throw new Failure(body.problems);
  // Something in front of the API answered, such as a proxy.
  const code = response.status === 401 ? 'sign_in_required' : 'bad_answer';
  throw new Failure([{ code, message: `The server answered ${response.status} ${response.statusText}.` }]);
}
