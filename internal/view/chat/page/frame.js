// What the page needs in a conversation: which plan to show, its height and its links.
import { h } from '../../inspector/page/dom.js';
import { move, place } from '../../inspector/page/place.js';
import { follow } from './address.js';
import { ask, greeting, hear, tell } from './host.js';

const heightOfPlan = 600, heightOfLine = 44;

const line = h('p', { id: 'no-plan', class: 'muted' }, 'Waiting for the plan…');
document.body.append(line);

/** @param {number} height */
const resize = height => greeting.then(() => tell('ui/notifications/size-changed', { height }));

/** @param {unknown} planId */
function show(planId) {
  if (place.plan || !planId || typeof planId !== 'string') return;
  line.remove();
  move({ plan: planId });
  resize(heightOfPlan);
}

/**
 * Some hosts pass on only a result's text.
 * @param {{content?: {text?: string}[]}} result
 */
function planIdIn(result) {
  try {
    return JSON.parse(result.content?.[0].text ?? '').plan_id;
  } catch {
    return undefined; // a refusal
  }
}

const showNoPlan = () => line.replaceChildren('This call has no plan to show.');

resize(heightOfLine);
hear('ui/notifications/tool-input', input => show(input.arguments?.plan_id));
hear('ui/notifications/tool-cancelled', showNoPlan);
hear('ui/notifications/tool-result', result => {
  showNoPlan();
  show(result.structuredContent?.plan_id ?? planIdIn(result));
});

// Following a link would replace the page, so one to a place moves there, and the host opens any other.
addEventListener('click', event => {
  const href = /** @type {Element} */ (event.target).closest('a')?.getAttribute('href');
  if (!href || event.defaultPrevented) return;
  event.preventDefault();
  if (href.startsWith('#')) follow(href);
  else ask('ui/open-link', { url: href }).catch(() => {}); // the host, or its user, declined
});
