// A list of changed files. Each is a fold, whose diff is read when it comes into view, one at a time.
/** @import { ChangedFile, Folder, Patch, Plan } from './types.js' */
import { readPatch } from './api.js';
import { linesToCommentOn } from './comments.js';
import { lineRow, parse } from './diff.js';
import { draw, h } from './dom.js';
import { Failure } from './failure.js';
import { sizes } from './format.js';

const mostLinesUnfolded = 500, lineHeight = 20;

/** @type {Map<string, Patch>} by a file's path and its content before and after */
const patches = new Map();
/** @type {WeakMap<Element, () => Promise<void>>} */
const loaders = new WeakMap();
/** @type {Set<Element>} */
const inView = new Set();
let loading = false, shown = '';

const observer = new IntersectionObserver(entries => {
  for (const { target, isIntersecting } of entries) inView[isIntersecting ? 'add' : 'delete'](target);
  loadInView();
}, /** @type {IntersectionObserverInit} */ ({ scrollMargin: '400px' }));

async function loadInView() {
  if (loading) return;
  loading = true;
  try {
    for (const body of inView) {
      inView.delete(body);
      observer.unobserve(body);
      await loaders.get(body)?.();
    }
  } finally {
    loading = false;
  }
}

/** @param {ChangedFile} file */
const remarks = file => [
  file.why && h('span', { class: 'flag' }, file.why),
  file.new && !file.old && h('span', { class: 'muted' }, 'new'),
  file.old && !file.new && h('span', { class: 'muted' }, 'deleted'),
  file.binary ? h('span', { class: 'muted' }, 'no lines to show') : sizes([file]),
];

/**
 * @param {Plan} plan
 * @param {string} stepId
 * @param {Folder} folder
 * @param {ChangedFile} file
 */
function fileFold({ plan_id: planId, may_decide: mayComment }, stepId, { dir, patches: hasPatches }, file) {
  const { path } = file, head = [h('code', { class: 'path' }, path), remarks(file)], size = file.added + file.removed;
  if (!hasPatches || file.binary) return h('div', { class: 'file' }, h('p', {}, head));
  const body = h('div', { class: 'diff', style: { minHeight: `${(size + 1) * lineHeight}px` } });
  const content = JSON.stringify([path, file.old, file.new]), key = JSON.stringify([planId, stepId, dir, path]);
  /** @param {Patch} read */
  const fill = ({ patch, whole }) => {
    const lines = parse(patch).flatMap(part => part.lines);
    if (!whole) lines.push({ text: 'The rest is too long for this page. planstep diff shows all of it.' });
    body.style.minHeight = '';
    draw(body, content, () =>
      mayComment ? linesToCommentOn({ planId, stepId, path }, lines) : lines.map(line => lineRow(line)));
  };
  loaders.set(body, async () => {
    try {
      const read = patches.get(content) ?? await readPatch(planId, stepId, dir, path);
      patches.set(content, read);
      fill(read);
    } catch (failure) {
      if (!(failure instanceof Failure)) throw failure;
      draw(body, failure.message, () => h('p', { class: 'line remark problem' }, failure.message, ' ',
        h('button', { class: 'quiet', onclick: () => observer.observe(body) }, 'Try again')));
    }
  });
  const known = patches.get(content);
  if (known) fill(known);
  // A secret is not put on the screen unasked.
  const open = size <= mostLinesUnfolded && !file.flag;
  const fold = h('details', { class: 'file', 'data-key': key, 'data-path': path, open },
    h('summary', { 'data-key': `${key} summary` }, head), body);
  fold.addEventListener('toggle', () => observer[fold.open ? 'observe' : 'unobserve'](body));
  return fold;
}

/**
 * @param {HTMLElement} region
 * @param {Plan} plan
 * @param {string} stepId
 * @param {Folder[]} folders
 */
export function showFiles(region, plan, stepId, folders) {
  const subject = JSON.stringify([plan.plan_id, stepId]);
  if (subject !== shown) patches.clear();
  shown = subject;
  draw(region, [subject, folders], () => {
    observer.disconnect();
    inView.clear();
    return folders.map(folder => [
      folders.length > 1 && h('h3', {}, 'In ', h('code', {}, folder.dir)),
      (folder.files ?? []).map(file => fileFold(plan, stepId, folder, file)),
    ]);
  });
}
