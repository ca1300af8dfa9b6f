// Comments on lines of a diff. They gather in one draft for the plan, and are sent together.
/** @import { Line } from './diff.js' */
/** @import { Plan } from './types.js' */
import { sendComments } from './api.js';
import { gutter, lineRow } from './diff.js';
import { draw, h } from './dom.js';
import { discard, draft, once, textBox } from './drafts.js';
import { count } from './format.js';
import { redraw, send, sendButton, sending } from './sending.js';

/** @param {string} planId */
const keyOf = planId => `${planId} comments`;

/**
 * @param {string} key
 * @param {string} name the comment without its text, as JSON
 * @param {string} label
 */
function commentBox(key, name, label) {
  const box = textBox(key, name, { placeholder: 'What should change here?', 'aria-label': label });
  box.addEventListener('input', () => {
    redraw();
    comment.scrollIntoView({ block: 'nearest' }); // clear of the bar that sends it
  });
  const onclick = () => {
    delete draft(key)[name];
    /** @type {HTMLElement} */ (comment.previousElementSibling.firstElementChild).focus();
    comment.remove();
    redraw();
  };
  const comment = h('div', { class: 'comment' }, box, h('button', { class: 'quiet', onclick }, 'Remove'));
  return comment;
}

/**
 * The lines of one file, each with a button that opens a comment on it. Arrow keys move between those.
 * @param {{planId: string, stepId: string, path: string}} file
 * @param {Line[]} lines
 */
export function linesToCommentOn({ planId, stepId, path }, lines) {
  const key = keyOf(planId), first = lines.find(line => line.sign);
  return lines.map(line => {
    if (!line.sign) return lineRow(line);
    const number = line.after ?? line.before, removed = line.sign === '-';
    const name = JSON.stringify({ step_id: stepId, path, line: number, removed, code: line.text.slice(0, 300) });
    const label = `Comment on ${removed ? 'removed ' : ''}line ${number}`;
    const onclick = () => {
      draft(key)[name] ??= '';
      if (!row.nextElementSibling?.matches('.comment')) row.after(commentBox(key, name, label));
      row.nextElementSibling.firstElementChild.focus();
    };
    const row = lineRow(line, gutter(line, 'button', {
      'aria-label': label, tabindex: line === first ? 0 : -1, onclick, onkeydown: moveByArrow,
    }));
    return [row, name in draft(key) && commentBox(key, name, label)];
  });
}

/** @param {KeyboardEvent & {target: HTMLElement}} event */
function moveByArrow(event) {
  const by = { ArrowUp: -1, ArrowDown: 1 }[event.key];
  const buttons = by ? [...event.target.closest('.diff')?.querySelectorAll('button.gutter') ?? []] : [];
  const next = buttons[buttons.indexOf(event.target) + (by ?? 0)];
  if (!(next instanceof HTMLElement)) return;
  event.preventDefault();
  next.focus();
}

/**
 * Shows the comments that have yet to be sent, and the button that sends them.
 * @param {HTMLElement} region
 * @param {Plan} plan
 */
export function showUnsent(region, plan) {
  const key = keyOf(plan.plan_id);
  const comments = Object.entries(draft(key))
    .map(([name, text]) => ({ ...JSON.parse(name), text: text.trim() })).filter(({ text }) => text);
  const clear = () => {
    discard(key);
    for (const comment of document.querySelectorAll('.comment')) comment.remove();
    redraw();
  };
  const onclick = () => send('send-comments', 'What you wrote', async () => {
    await sendComments(plan.plan_id, comments, once(key));
    clear();
    return 'Sent. The plan has a new step for each step commented on, for an agent or a run to do.';
  });
  draw(region, [key, comments, sending.busy], () => comments.length > 0 && [
    h('span', { class: 'clipped muted' }, comments.map(({ path, line }) => `${path}:${line}`).join(', ')),
    h('button', { class: 'quiet', onclick: clear }, 'Discard'),
    sendButton('send-comments', `Send ${count(comments.length, 'comment')}`, { primary: true, onclick }),
  ]);
}
