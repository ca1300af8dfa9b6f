// The conversation with the host that frames the page: JSON-RPC over postMessage, as MCP Apps defines it.

const patience = 30_000;

/** @type {Map<number, {resolve: (result: any) => void, reject: (error: Error) => void}>} */
const pending = new Map();
/** @type {Map<string, ((params: any) => void)[]>} */
const listeners = new Map();
let lastId = 0;

/** @param {object} message */
const post = message => parent.postMessage({ jsonrpc: '2.0', ...message }, '*'); // a sandbox's origin has no name

/**
 * @param {string} method
 * @param {object} params
 * @returns {Promise<any>}
 */
export function ask(method, params) {
  const id = ++lastId;
  return new Promise((resolve, reject) => {
    pending.set(id, { resolve, reject });
    setTimeout(() => pending.delete(id) && reject(new Error('It took too long.')), patience);
    post({ id, method, params });
  });
}

/**
 * @param {string} method
 * @param {object} params
 */
export const tell = (method, params) => post({ method, params });

/**
 * @param {string} method a notification of the host's
 * @param {(params: any) => void} listener
 */
export function hear(method, listener) {
  listeners.set(method, [...listeners.get(method) ?? [], listener]);
}

addEventListener('message', ({ source, data }) => {
  if (source !== parent || data?.jsonrpc !== '2.0') return;
  const { id, method, params, result, error } = data;
  if (!method) {
    if (error) pending.get(id)?.reject(new Error(error.message));
    else pending.get(id)?.resolve(result);
    pending.delete(id);
  } else if (id === undefined) {
    for (const listener of listeners.get(method) ?? []) listener(params);
  } else if (method === 'ping' || method === 'ui/resource-teardown') {
    post({ id, result: {} });
  } else {
    post({ id, error: { code: -32601, message: `There is no method ${method}.` } });
  }
});

/** @type {Promise<{hostCapabilities: {message?: object}, hostContext?: {theme?: string}}>} */
export const greeting = ask('ui/initialize', {
  appInfo: { name: 'planstep', version: '1' }, appCapabilities: {}, protocolVersion: '2026-01-26',
}).then(result => {
  tell('ui/notifications/initialized', {});
  return result;
});
