// A launch's secret dies with its process, so every tab may share it. A token that was typed may
// last for months, and is kept for this tab alone.
const key = 'planstep-token';

export const credentials = {
  get token() { return sessionStorage.getItem(key) ?? localStorage.getItem(key); },
  get typed() { return sessionStorage.getItem(key) !== null; },
  keepSecret(secret) { this.forget(); localStorage.setItem(key, secret); },
  keepTyped(token) { this.forget(); sessionStorage.setItem(key, token); },
  forget() { sessionStorage.removeItem(key); localStorage.removeItem(key); },
};

// A Failure's status is 0 if there was no reply.
export class Failure extends Error {
  constructor(status, message) {
    super(message.replace(/^Error[^:]*: /, ''));
    this.status = status;
  }
}

async function request(path, { headers = {}, ...options } = {}) {
  // Other characters cannot go in a header, and are in no token.
  if (credentials.token) headers.Authorization = `Bearer ${credentials.token.replace(/[^!-~]/g, '?')}`;
  let response, text;
  try {
    response = await fetch(`api/plans${path}`, { headers, signal: AbortSignal.timeout(30_000), ...options });
    text = await response.text();
  } catch {
    throw new Failure(0, 'planstep does not answer. It may have stopped.');
  }
  if (response.status === 304) return null;
  const body = response.headers.get('Content-Type')?.startsWith('application/json') ? JSON.parse(text) : undefined;
  if (response.ok && body !== undefined) return { body, version: response.headers.get('ETag') };
  throw new Failure(response.status, typeof body?.error === 'string' ? body.error : `The server answered ${response.status} ${response.statusText}.`);
}

const at = planId => `/${encodeURIComponent(planId)}`;

export const listPlans = async (q, limit) => (await request(`?${new URLSearchParams({ q, limit })}`)).body;

// readPlan returns null if the plan is still at the version seen.
export async function readPlan(planId, seen) {
  const reply = await request(at(planId), { headers: seen ? { 'If-None-Match': seen } : {} });
  return reply && { ...reply.body, version: reply.version };
}

export const readHold = async (planId, step) => (await request(`${at(planId)}/next-hold?${new URLSearchParams({ step })}`)).body;

export const decide = (hold, approve, reason) => request(`${at(hold.plan_id)}/decision`, {
  method: 'POST',
  headers: { 'Content-Type': 'application/json' },
  body: JSON.stringify({ step_id: hold.step_id, token: hold.token, approve, reason }),
});
