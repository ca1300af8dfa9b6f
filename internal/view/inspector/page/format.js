import { h } from './dom.js';

export const count = (n, noun) => `${n} ${noun}${n === 1 ? '' : 's'}`;

export const words = name => name.replaceAll('_', ' ');

export const capital = text => text.charAt(0).toUpperCase() + text.slice(1);

export const folderName = path => path.split(/[\\/]/).findLast(Boolean) ?? path;

// Long ids tend to differ at the end.
export function stepId(id) {
  const characters = [...id];
  return h('span', { class: 'id', title: id }, characters.length > 10 ? `…${characters.slice(-9).join('')}` : id);
}

export const duration = ms => ms < 1000 ? `${ms} ms` : `${(ms / 1000).toFixed(1)} s`;

const day = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium' });
const moment = new Intl.DateTimeFormat(undefined, { month: 'short', day: 'numeric', hour: '2-digit', minute: '2-digit', second: '2-digit', hourCycle: 'h23' });

export const timestamp = at => h('time', { datetime: at }, moment.format(new Date(at)));

export function ago(at) {
  const minutes = Math.floor((Date.now() - new Date(at)) / 60_000);
  if (minutes < 1) return 'just now';
  if (minutes < 60) return `${minutes} min ago`;
  if (minutes < 24 * 60) return `${Math.floor(minutes / 60)} h ago`;
  return day.format(new Date(at));
}

/** @param {{done: number, total: number, skips: number}} plan */
export const withSkips = ({ done, total, skips }) =>
  `${done} done, ${done < total ? `${total - done} to do, ` : ''}${skips} skipped`;

// sizes shows the lines that some files gained and lost.
export function sizes(files) {
  const sum = side => files.reduce((total, file) => total + file[side], 0);
  return h('span', { class: 'sizes' }, h('span', {}, `+${sum('added')}`), h('span', {}, `−${sum('removed')}`));
}

// withoutMarkup is for one line of Markdown, where there is no room to format it.
export const withoutMarkup = text => text.replace(/(\*\*|`)(\S(?:.{0,300}?\S)?)\1/g, '$2');
