// Stands in for the inspector's transport.js: each call is a tool call that the host passes on.
import { Failure } from '../../inspector/page/failure.js';
import { ask, greeting } from './host.js';
import { offerToWake } from './wake.js';

/** @typedef {{operation: string, step_id: string, shown: string, token: string}} Permit */

// The host signs in.
export const credentials = { token: null, typed: false };

// A permit lasts an hour.
const renewAfter = 30 * 60_000;

/**
 * The latest permit for each act, and when it came.
 * @type {Map<string, Permit & {came: number}>}
 */
const permits = new Map();

// A long conversation has many views, and only those on the screen keep asking.
let onScreen = true;
new IntersectionObserver(entries => onScreen = entries[entries.length - 1].isIntersecting)
  .observe(document.documentElement);

/**
 * @param {string} name
 * @param {object} args
 */
async function callTool(name, args) {
  let result;
  try {
    await greeting;
    result = await ask('tools/call', { name, arguments: args });
  } catch (error) {
    const message = `planstep does not answer through this host. ${/** @type {Error} */ (error).message}`;
    throw new Failure([{ code: 'no_answer', message }]);
  }
  const { structuredContent: body, _meta: meta } = result;
  if (body?.problems) throw new Failure(body.problems);
  if (!body || result.isError) {
    const message = `The host answered: ${result.content?.[0]?.text ?? 'nothing.'}`;
    throw new Failure([{ code: 'bad_answer', message }]);
  }
  for (const permit of meta?.['planstep/permits'] ?? []) {
    permits.set(`${permit.operation} ${permit.step_id}`, { ...permit, came: Date.now() });
  }
  return body.reply ?? null;
}

/**
 * @param {string} operation
 * @param {string} planId
 * @param {Record<string, any>} request
 */
export async function read(operation, planId, request) {
  if (operation === 'plans') return { plans: [] }; // the view is of one plan
  if (request.seen && !onScreen) return null;
  return callTool('view_read', { operation, plan_id: planId, request });
}

/**
 * @param {string} operation
 * @param {string} planId
 * @param {Record<string, any>} request
 */
export async function write(operation, planId, request) {
  const step = operation === 'note' ? '' : request.step_id ?? '', act = `${operation} ${step}`;
  if (Date.now() - (permits.get(act)?.came ?? 0) > renewAfter) {
    await (operation === 'decision' ? read('hold', planId, { step }) : read('plan', planId, {}));
  }
  const permit = permits.get(act);
  if (permit?.shown && permit.shown !== request.token) {
    throw new Failure([{ code: 'stale_revision', message: 'It has changed since it was shown. Look at it again.' }]);
  }
  const reply = await callTool('view_act', { operation, plan_id: planId, request, token: permit?.token ?? '' });
  if (permits.get(act) === permit) permits.delete(act);
  offerToWake(planId);
  return reply;
}
