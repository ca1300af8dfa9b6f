// What the page needs in a conversation: which plan to show, its height, its links, and a way to wake the agent.
import { h } from '../../inspector/page/dom.js';
import { ask, greeting, hear, tell } from './host.js';
import { move, place } from './place.js';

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
  if (href.startsWith('#')) move(Object.fromEntries(new URLSearchParams(href.slice(1))));
  else ask('ui/open-link', { url: href }).catch(() => {}); // the host, or its user, declined
});

/** Offers to write to the chat, for an agent that has ended its turn. The person's words reach it in its next reply. */
export async function offerToWake() {
  const { hostCapabilities } = await greeting;
  if (!hostCapabilities.message) return;
  const wake = async () => {
    const content = [{ type: 'text', text: `I have replied in the view of plan ${place.plan}. Go on with it.` }];
    const sent = await ask('ui/message', { role: 'user', content }).catch(() => ({ isError: true }));
    if (sent.isError) offer.replaceChildren('The host did not take the message. Tell the agent in the chat.');
    else offer.remove();
  };
  const offer = h('p', { id: 'wake', class: 'muted' }, 'Has the agent stopped?',
    h('button', { class: 'button', onclick: wake }, 'Tell it to go on'));
  document.getElementById('wake')?.remove();
  document.body.append(offer);
}
