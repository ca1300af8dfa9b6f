// Every status has a shape and a word of its own, as well as a colour.
import { h, svg } from './dom.js';

const ring = 'M8 1.75a6.25 6.25 0 1 0 0 12.5a6.25 6.25 0 1 0 0-12.5';

export const statuses = {
  completed: { label: 'Completed', solid: ring, cut: 'M5.2 8.2l2 2l3.7-4.1' },
  in_progress: { label: 'In progress', line: ring, solid: 'M8 4.75a3.25 3.25 0 0 1 0 6.5z' },
  needs_approval: { label: 'Needs approval', solid: 'M8 1l7 7l-7 7l-7-7z', cut: 'M8 4.9v3.4M8 10.9v.1' },
  needs_input: { label: 'Needs an answer', solid: ring, cut: 'M6.3 6.4a1.7 1.7 0 1 1 1.7 1.9v.3M8 11.1v.1' },
  blocked: { label: 'Blocked', solid: 'M5.4 1.75h5.2l3.65 3.65v5.2l-3.65 3.65H5.4L1.75 10.6V5.4z', cut: 'M5.8 5.8l4.4 4.4M10.2 5.8l-4.4 4.4' },
  expired: { label: 'Lease expired', line: `${ring}M8 4.75V8l2.2 1.6` },
  ready: { label: 'Ready', line: ring, solid: 'M6.9 6l3.1 2l-3.1 2z' },
  pending: { label: 'Waiting', line: ring },
  unfinished: { label: 'Left unfinished', line: `${ring}M5.5 8h5` },
  skipped: { label: 'Skipped', line: `${ring}M3.7 12.3l8.6-8.6` },
  partial: { label: 'Partly completed', solid: 'M8 1.9l6.4 11.6H1.6z', cut: 'M8 6.4v3M8 11.6v.1' },
};

const states = {
  active: ['Active', 'in_progress'],
  ready_to_aggregate: ['Ready for its answer', 'ready'],
  needs_approval: ['Needs a person', 'needs_approval'],
  needs_replan: ['Needs a replan', 'blocked'],
  completed: ['Completed', 'completed'],
  partial: ['Partly completed', 'partial'],
  check_failed: ['Check failed', 'blocked'],
  abandoned: ['Abandoned', 'skipped'],
};

export const isClosed = state => ['completed', 'partial', 'abandoned'].includes(state);

export const icon = status => svg('svg', { class: `icon ${status}`, viewBox: '0 0 16 16', 'aria-hidden': 'true' },
  ['line', 'solid', 'cut'].map(part => statuses[status][part] && svg('path', { class: part, d: statuses[status][part] })));

export const badge = (status, label = statuses[status].label) => h('span', { class: `badge ${status}` }, icon(status), label);

export const stateBadge = state => badge(states[state][1], states[state][0]);

// doneAs is the colour of a plan's finished steps, which is green only while nothing counts against them.
export const doneAs = ({ state, check_failed: checkFailed }) => checkFailed ? 'blocked' : state === 'partial' ? 'partial' : 'completed';

// progress draws [status, number] pairs as one bar.
export const progress = (parts, done, total) => h('span',
  { class: 'progress', role: 'progressbar', 'aria-label': 'Steps completed', 'aria-valuenow': done, 'aria-valuemax': total },
  parts.map(([status, n]) => n > 0 && h('span', { class: status, style: { flexGrow: n } })));
