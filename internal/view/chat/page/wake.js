import { h } from '../../inspector/page/dom.js';
import { ask, greeting } from './host.js';

/**
 * Offers to write in the chat, for an agent that has ended its turn. Its next call brings it the person's words.
 * @param {string} planId
 */
export async function offerToWake(planId) {
  const { hostCapabilities } = await greeting;
  if (!hostCapabilities.message) return;
  const wake = async () => {
    const content = [{ type: 'text', text: `I have replied in the view of plan ${planId}. Go on with it.` }];
    const sent = await ask('ui/message', { role: 'user', content }).catch(() => ({ isError: true }));
    if (sent.isError) offer.replaceChildren('The host did not take the message. Tell the agent in the chat.');
    else offer.remove();
  };
  const offer = h('p', { id: 'wake', class: 'muted' }, 'Has the agent stopped?',
    h('button', { class: 'button', onclick: wake }, 'Tell it to go on'));
  document.getElementById('wake')?.remove();
  document.body.append(offer);
}
