/** @import { Plan, Step } from './types.js' */

/** @param {number} ms */
export function span(ms) {
  const seconds = Math.floor(ms / 1000), minutes = Math.floor(seconds / 60), hours = Math.floor(minutes / 60);
  if (seconds < 1) return 'under 1 s';
  if (minutes < 1) return `${seconds} s`;
  if (hours < 1) return `${minutes} min ${seconds % 60} s`;
  return hours < 48 ? `${hours} h ${minutes % 60} min` : `${Math.floor(hours / 24)} d ${hours % 24} h`;
}

/**
 * Says where a step's time went, or '' if it has taken none.
 * @param {Plan} plan
 * @param {Step} step
 */
export function timeTaken(plan, { standing }) {
  const times = { worked: standing.worked_ms ?? 0, waited: standing.waited_ms ?? 0, checked: standing.checked_ms ?? 0 };
  // The server does not send a plan again just because time has passed.
  if (standing.running) times[standing.running] += Date.now() - plan.received;
  return [
    times.worked > 0 && `worked on for ${span(times.worked)}`,
    times.waited > 0 && `waited for a person for ${span(times.waited)}`,
    times.checked > 0 && `checked for ${span(times.checked)}`,
  ].filter(Boolean).join(' · ');
}
