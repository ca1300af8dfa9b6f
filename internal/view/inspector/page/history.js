import { draw, h } from './dom.js';
import { capital, timestamp, words } from './format.js';
import { link } from './place.js';

const page = 300;
const routine = event => event.step_id && (event.kind === 'taken' || event.kind === 'completed');
const opensRevision = event => !event.step_id && ['created', 'updated'].includes(event.kind);

const kindNames = new Map([['noted', 'Note'], ['needs_input', 'Question'], ['input_given', 'Answer given'], ['check_failed', 'Check failed']]);

let limit = page, onlyChanges = false;

// A file can claim anyone's name.
const by = event => {
  if (event.imported) return h('span', { class: 'muted' }, ' according to an imported file');
  const who = event.agent && event.caller ? `${event.agent}, signed in as ${event.caller}` : event.agent || event.caller;
  return who && h('span', { class: 'muted' }, ` by ${who}`);
};

// The history keeps a list as JSON.
function value(isList, kept) {
  try {
    return isList ? JSON.parse(kept).join(', ') : kept;
  } catch {
    return kept; // an imported history may hold anything
  }
}

const changes = (event, fields) => event?.changes?.map(({ field, from, to }) => {
  const isList = field === 'depends_on' || fields.some(({ name, kind }) => name === field && kind === 'names');
  const side = (tag, kept) => kept && h(tag, { dir: 'auto' }, value(isList, kept));
  return h('div', { class: 'change' },
    h('span', { class: 'change-field' }, words(field)),
    h('span', { class: 'change-values' }, side('del', from), side('ins', to)));
});

// titlesThen gives each event the title that its step had once it had happened.
function titlesThen(plan) {
  const latest = new Map(plan.steps.map(step => [step.id, step.title])), titles = new Map();
  for (const event of plan.history.toReversed()) {
    titles.set(event, latest.get(event.step_id));
    const from = event.changes?.find(({ field }) => field === 'title')?.from;
    if (from && latest.has(event.step_id)) latest.set(event.step_id, from);
  }
  return titles;
}

// entry is one event. Given the titles, it also names and links to the event's step.
export function entry(event, fields, titles) {
  const title = titles?.get(event);
  const what = kindNames.get(event.kind) ?? (event.step_id ? capital(words(event.kind)) : `Plan ${words(event.kind)}`);
  return h('li', { class: 'event', 'data-kind': event.kind },
    h('div', { class: 'event-line' },
      h('span', { class: 'event-what' }, h('b', {}, what), ' ',
        title ? h('a', { href: link({ step: event.step_id }), 'data-key': `event ${event.seq}`, title }, title.slice(0, 200)) : titles && event.step_id,
        by(event)),
      timestamp(event.at)),
    event.explanation && h('p', { class: 'text why', dir: 'auto' }, event.explanation),
    changes(event, fields));
}

function revision(events, plan, titles) {
  const opening = events.find(opensRevision);
  return h('section', { class: 'revision' },
    h('ol', { class: 'events' }, events.filter(event => event !== opening).reverse().map(event => entry(event, plan.fields, titles))),
    h('header', {},
      h('div', { class: 'event-line' }, h('h2', {}, `Revision ${events[0].revision}`, opening && by(opening)), opening && timestamp(opening.at)),
      opening && h('p', { class: 'text', dir: 'auto' }, opening.explanation || (opening.kind === 'created' ? 'The plan was created.' : 'No reason was given.')),
      changes(opening, plan.fields)));
}

export const history = {
  label: 'History',

  show(view, plan) {
    const redraw = adjust => event => {
      adjust(event);
      history.show(view, plan);
    };
    draw(view, ['history', plan.version, limit, onlyChanges], () => {
      const events = plan.history.filter(event => !onlyChanges || !routine(event)), revisions = [], titles = titlesThen(plan);
      for (const event of events.slice(-limit)) {
        if (revisions.at(-1)?.[0].revision !== event.revision) revisions.push([]);
        revisions.at(-1).push(event);
      }
      return h('div', { class: 'page' },
        h('label', { class: 'option' },
          h('input', { type: 'checkbox', 'data-key': 'only changes', checked: onlyChanges, onchange: redraw(event => onlyChanges = event.target.checked) }),
          'Leave out steps being taken and completed'),
        revisions.reverse().map(events => revision(events, plan, titles)),
        events.length > limit && h('button', { class: 'button', 'data-key': 'earlier', onclick: redraw(() => limit += page) }, `Show earlier events (${events.length - limit})`));
    });
  },
};
