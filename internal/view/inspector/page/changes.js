// The Changes view: the summary of a plan's work, and then its diffs, for one step or for all.
/** @import { Changes, Plan, Review } from './types.js' */
import { readChanges, readReview } from './api.js';
import { showUnsent } from './comments.js';
import { textWithDiffs } from './diff.js';
import { draw, h } from './dom.js';
import { fetched } from './fetched.js';
import { showFiles } from './files.js';
import { count, sizes } from './format.js';
import { move, place } from './place.js';
import { icon } from './status.js';
import { account, stepTable, verdict } from './verdict.js';

const [head, chooser, notes, files, unsent] =
  ['review-head', 'chooser', 'change-notes', 'files', 'unsent'].map(id => h('div', { id }));

/** @type {Record<string, [status: string, words: string]>} */
const standings = {
  waiting: ['needs_approval', 'a change waits for approval'],
  denied: ['blocked', 'this change was denied'],
  approved: ['completed', 'this change was approved'],
};

/** @param {import('./types.js').Step} step */
const hasWork = step => Boolean(step.files || step.more_files);

/** @param {Plan} plan */
export const hasChanges = plan => plan.steps.some(hasWork);

/** @param {Changes} found */
const protectedFiles = found => found.protected?.map(({ standing, text }, i) =>
  h('details', { class: 'fold protected', 'data-key': `protected ${i} ${standing}`, open: i === 0 },
    h('summary', { 'data-key': `protected ${i}` }, icon(standings[standing][0]),
      h('b', {}, 'Protected files:'), standings[standing][1]),
    textWithDiffs(text, `protected ${i} file`)));

/** @param {boolean} open */
const foldAll = open => () => {
  for (const fold of files.querySelectorAll('details')) fold.open = open;
};

/**
 * @param {Plan} plan
 * @param {string} stepId
 * @param {Review} [review]
 * @param {Changes} [found]
 */
function showChooser(plan, stepId, review, found) {
  const worked = new Set(review?.steps.filter(step => step.files.length > 0).map(({ id }) => id));
  const choices = [['', 'The whole plan'], ...plan.steps
    .filter(step => hasWork(step) || worked.has(step.id) || step.id === stepId || step.status === 'in_progress')
    .map(({ id, title }) => [id, `${id}: ${title.slice(0, 100)}`])];
  const at = choices.findIndex(([id]) => id === stepId), changed = found?.folders.flatMap(folder => folder.files ?? []);
  /** @type {(by: number, label: string, name: string) => HTMLElement} */
  const stepper = (by, label, name) => h('button', {
    id: `${name}-diff`, class: 'button', 'data-key': name, 'aria-label': `The ${name} step’s changes`,
    disabled: !choices[at + by], onclick: () => move({ of: choices[at + by][0] }),
  }, label);
  const foldable = found?.folders.some(folder => folder.patches && (folder.files?.length ?? 0) > 1);
  draw(chooser, [choices, at, changed, foldable], () => {
    const select = h('select', { id: 'of', 'data-key': 'of', 'aria-label': 'Whose changes to show' },
      choices.map(([id, label]) => h('option', { selected: id === stepId }, label)));
    select.addEventListener('change', () => move({ of: choices[select.selectedIndex][0] }));
    return [
      h('div', { class: 'stepping' }, select, stepper(-1, '‹', 'previous'), stepper(1, '›', 'next')),
      Boolean(changed?.length) && h('span', { class: 'extent muted' }, count(changed?.length, 'file'), sizes(changed)),
      foldable && [
        h('button', { id: 'fold-all', class: 'quiet', 'data-key': 'fold', onclick: foldAll(false) }, 'Fold all'),
        h('button', { id: 'unfold-all', class: 'quiet', 'data-key': 'unfold', onclick: foldAll(true) }, 'Unfold all'),
      ],
    ];
  });
}

/**
 * @param {Changes} found
 * @param {boolean} mayComment
 */
function explanation({ folders, shared_with: shared }, mayComment) {
  const listed = folders.some(folder => folder.files?.length), namesOnly = folders.some(folder => !folder.patches);
  if (folders.length === 0) return 'No changes are known. planstep sees those that are made in a git repository.';
  if (!listed) return namesOnly ? 'What changed is not known here.' : 'No file changed.';
  return [
    namesOnly ? 'Only the files’ names are known here. planstep diff shows more, where the work was done. '
      : mayComment && 'Choose a line’s number to comment on it. ',
    shared && `These files may also hold the work of step ${shared.join(', ')}.`,
  ];
}

/**
 * The files that some steps have recorded, which is all that is known of a plan without its snapshots.
 * @param {import('./types.js').ReviewedStep[]} steps
 */
const recorded = steps => [...Map.groupBy(steps.flatMap(step => step.files), file => file.path)].map(([path, each]) => ({
  path, added: each.reduce((sum, file) => sum + file.added, 0), removed: each.reduce((sum, file) => sum + file.removed, 0),
}));

/**
 * Adds what the review knows to the files: which deserve a look, and their names where there is no snapshot.
 * @param {Changes} found
 * @param {string} stepId
 * @param {Review} [review]
 */
function withReview({ folders }, stepId, review) {
  const steps = review?.steps.filter(({ id, unlanded }) => stepId ? id === stepId : !unlanded) ?? [];
  const flagged = new Map([...steps.flatMap(step => step.files), ...review?.flagged ?? []]
    .filter(file => file.flag).map(({ path, flag, why }) => [path, { flag, why }]));
  const unknown = folders.every(folder => !folder.patches && !folder.files);
  return (unknown ? folders.slice(0, 1) : folders).map(folder => ({
    ...folder, files: (unknown ? recorded(steps) : folder.files)?.map(file => ({ ...file, ...flagged.get(file.path) })),
  }));
}

export const changes = {
  label: 'Changes',

  /**
   * @param {HTMLElement} view
   * @param {Plan} plan
   */
  show(view, plan) {
    const stepId = plan.byId.has(place.of) ? place.of : '';
    const summed = fetched('review', plan, '', readReview), listed = fetched('changes', plan, stepId, readChanges);
    const review = /** @type {Review | undefined} */ (summed.value), problem = summed.problem || listed.problem;
    const step = review?.steps.find(({ id }) => id === stepId);
    // The files wait for the review, which says which of them to leave folded.
    const read = /** @type {Changes | undefined} */ ((review || summed.problem) && listed.value || undefined);
    const found = read && { ...read, folders: withReview(read, stepId, review) };
    draw(view, ['changes'], () => h('div', { class: 'review' }, head, chooser, notes, files, unsent));
    draw(head, [review, stepId, place.step, plan.steps.map(({ shown }) => shown)], () =>
      review && [verdict(review), !stepId && stepTable(plan, review)]);
    showChooser(plan, stepId, review, found);
    const explained = found ? explanation(found, plan.may_decide) : !problem && 'Reading the changes…';
    draw(notes, [plan.plan_id, step, found?.protected, explained, problem], () => [
      problem && h('p', { class: 'problem', role: 'alert' }, problem),
      step && account(step), found && protectedFiles(found), h('p', { class: 'muted' }, explained),
    ]);
    showFiles(files, plan, stepId, found?.folders ?? []);
    showUnsent(unsent, plan);
  },
};
