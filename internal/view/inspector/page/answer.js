import { draw, h } from './dom.js';
import { withHTML } from './markdown.js';

export const answer = {
  label: 'Answer',

  show(view, plan) {
    draw(view, ['answer', plan.answer_html], () => plan.answer_html
      ? withHTML(h('article', { class: 'page prose', dir: 'auto', tabindex: 0, 'aria-label': 'Answer' }), plan.answer_html)
      : h('p', { class: 'empty' }, 'There is no answer. The agent writes one when it closes the plan.'));
  },
};
