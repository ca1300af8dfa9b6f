// What a plan's latest run is doing, and what it has cost.
/** @import { Plan, Run, Task, Usage } from './types.js' */
import { h } from './dom.js';
import { ago, capital, count, timestamp } from './format.js';
import { link } from './place.js';
import { icon } from './status.js';

const compact = new Intl.NumberFormat('en', { notation: 'compact' });

/**
 * Money if the host reported any, and else tokens. What nobody reported is not zero.
 * @param {Usage} usage
 */
export function cost({ cost_usd: dollars, input_tokens: read, output_tokens: written }) {
  if (typeof dollars === 'number') return `$${dollars.toFixed(2)}`;
  return typeof (read ?? written) === 'number' ? `${compact.format((read ?? 0) + (written ?? 0))} tokens` : '';
}

/** @param {Run} run */
function spending({ spent }) {
  const known = cost(spent), amount = known && spent.unknown ? `at least ${known}` : known;
  return spent.starts > 0 && `${amount || 'cost unknown'} in ${count(spent.starts, 'start')}`;
}

/**
 * @param {Task} task
 * @param {string} who
 */
const taskLine = ({ step_id: id, title, phase, since }, who) => h('li', { class: 'task' },
  h('b', {}, who), h('span', { class: 'muted' }, capital(phase)),
  id ? h('a', { class: 'clipped', href: link({ step: id }), 'data-key': `task ${id}`, dir: 'auto' }, title || id)
    : h('span', { class: 'clipped' }, title || 'The plan'),
  h('time', { datetime: since }, ago(since).replace(/(.*) ago$/, 'for $1')));

/** @param {Run} run */
const pause = ({ pause: paused }) => paused && h('p', { id: 'pause', class: 'callout' }, icon('expired'),
  h('span', { class: 'reasons' }, h('b', {}, 'Paused'), `: ${paused.reason.replace(/\.?$/, '.')} `,
    paused.probing ? 'The next try is at ' : 'It goes on at ', timestamp(paused.until)));

/** @param {Plan} plan */
export function runStanding({ plan_id: planId, run }) {
  if (!run) return null;
  /** @param {string} start */
  const line = start => [start, run.branch && `on ${run.branch}`, spending(run)].filter(Boolean).join(' · ');
  if (!run.live) {
    return h('p', { id: 'run', class: 'muted' },
      line(run.ended ? `The run ended ${ago(run.ended)}` : 'The run was cut off'));
  }
  const { true: queue = [], false: working = [] } =
    Object.groupBy(run.tasks ?? [], ({ phase }) => String(phase === 'queued' || phase === 'landing'));
  return [pause(run), h('details', { id: 'run', class: 'fold', 'data-key': `${planId} run`, open: true },
    h('summary', { 'data-key': 'run' }, icon('in_progress'), line(`Running${run.host ? ` with ${run.host}` : ''}`)),
    h('ul', {},
      working.toSorted((a, b) => (a.worker ?? 0) - (b.worker ?? 0))
        .map(task => taskLine(task, task.worker ? `Worker ${task.worker}` : 'The run')),
      queue.map((task, i) => taskLine(task, `Queue ${i + 1}`))))];
}
