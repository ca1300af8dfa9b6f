import { draw, h, visible } from './dom.js';

// This is the page's only HTML from a string. The server made it from Markdown, and left no raw HTML in it.
const policy = globalThis.trustedTypes?.createPolicy('answer', { createHTML: html => html });

export const answer = {
  label: 'Answer',

  show(view, plan) {
    draw(view, ['answer', plan.answer_html], () => {
      if (!plan.answer_html) return h('p', { class: 'empty' }, 'There is no answer. The agent writes one when it closes the plan.');
      const article = h('article', { class: 'page prose', dir: 'auto', tabindex: 0, 'aria-label': 'Answer' });
      const html = visible(plan.answer_html);
      article.innerHTML = policy?.createHTML(html) ?? html;
      return article;
    });
  },
};
