/** @import { Plan } from './types.js' */
import { h, visible } from './dom.js';
import { paragraph } from './fields.js';

// This is the page's only HTML from a string. The server made it from Markdown, and left no raw HTML in it.
const policy = /** @type {any} */ (globalThis).trustedTypes
  ?.createPolicy('markdown', { createHTML: (/** @type {string} */ html) => html });

/**
 * @param {HTMLElement} element
 * @param {string} html as the server rendered it
 */
export function withHTML(element, html) {
  element.innerHTML = policy?.createHTML(visible(html)) ?? visible(html);
  return element;
}

/**
 * A question or the constraints, formatted if the server has done that.
 * @param {Plan} plan
 * @param {string} text
 */
export const formatted = (plan, text) => Object.hasOwn(plan.formatted, text)
  ? withHTML(h('div', { class: 'prose brief', dir: 'auto' }), plan.formatted[text])
  : paragraph(text);
