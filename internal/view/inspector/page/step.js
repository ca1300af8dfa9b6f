import { draw, h } from './dom.js';
import { editLinks } from './editor.js';
import { code, data, heading, paragraph, prose, section, spec } from './fields.js';
import { count, duration, sizes, stepId, words } from './format.js';
import { entry } from './history.js';
import { messageList } from './messages.js';
import { remarks } from './model.js';
import { link } from './place.js';
import { badge, icon } from './status.js';
import { timeTaken } from './timing.js';
import { ancestors, childrenOf } from './tree.js';
import { whereItRan } from './trust.js';

const fold = (key, open, summary, ...content) =>
  h('details', { class: 'fold', 'data-key': key, open }, h('summary', { 'data-key': `${key} summary` }, summary), content);

function outcome({ passed, review, overruled, exit_code: exitCode }) {
  if (overruled) return 'overruled by a person';
  if (review) return passed ? 'approved' : exitCode === -1 ? 'gave no verdict' : 'refused';
  return passed ? 'passed' : `failed, exit code ${exitCode}`;
}

const checkRuns = (key, runs) => runs?.length > 0 && section('Check output', runs.map((run, i) => fold(`${key} check ${i}`, true,
  [icon(run.passed ? 'completed' : 'blocked'), h('code', {}, run.name),
    h('span', { class: 'muted' }, `${outcome(run)} · ${duration(run.duration_ms)}`)],
  whereItRan(run), run.output && h('pre', {}, run.output))));

const report = (key, work) => [prose('Result', work.result), prose('Evidence', work.evidence), data('Output', work.output), checkRuns(key, work.check_runs)];

const attempts = step => step.failures?.length > 0 && section('Failed attempts', step.failures.map((failure, i) => fold(`${step.id} failure ${i}`, i === step.failures.length - 1,
  [icon('blocked'), h('b', {}, `Attempt ${i + 1}`), h('span', { class: 'muted' }, [failure.agent, failure.reason && words(failure.reason)].filter(Boolean).join(' · '))],
  report(`${step.id} failure ${i}`, failure))));

const toolCalls = step => step.trajectory?.length > 0 && section('Tool calls', step.trajectory.map((call, i) => fold(`${step.id} call ${i}`, false,
  [h('code', {}, call.tool), h('span', { class: 'muted' }, !call.ended ? 'not seen to finish' : call.is_error ? 'failed' : duration(new Date(call.ended) - new Date(call.began)))],
  code('Arguments', call.arguments), code('Result', call.result))));

const related = (name, steps) => steps.length > 0 && section(name, h('ul', { class: 'related' }, steps.map(({ id, title, shown, label }) =>
  h('li', {}, h('a', { href: link({ step: id }), 'data-key': `${name} ${id}` },
    icon(shown), h('span', { class: 'unseen' }, `${label}: `), h('span', { class: 'clipped', dir: 'auto' }, title), stepId(id))))));

function changedFiles({ id, files, more_files: more = 0 }) {
  const most = 5, href = link({ view: 'changes', of: id, step: '' });
  return files && section('Files', files.slice(0, most).map(file => h('p', { class: 'event-line' }, h('code', {}, file.path), sizes([file]))),
    h('a', { id: 'step-changes', href, 'data-key': 'changes' }, `See the changes in ${count(files.length + more, 'file')}`));
}

const notes = step => step.notes?.length > 0 && section('Progress notes, newest first',
  step.notes.toReversed().map(note => h('div', { class: 'card' }, paragraph(note))));

const answered = step => step.questions?.some(({ answer }) => answer) && section('Questions', step.questions.map(({ question, answer }) =>
  answer && h('div', { class: 'card' }, h('b', {}, paragraph(question)), paragraph(answer))));

// withStandings says of a step's check runs whether files have changed since, which is known for each check's latest.
const withStandings = (plan, step) => step.check_runs?.map(run =>
  ({ ...run, changed_since: plan.check_standings.some(latest => latest.step_id === step.id && latest.name === run.name && latest.changed_since) }));

// showStep leaves out what a hold on the screen shows.
export function showStep(region, plan, step, hold) {
  const brief = ({ id, title, shown, label }) => ({ id, title, shown, label }), briefs = ids => ids.map(id => brief(plan.byId.get(id)));
  const before = briefs(step.depends_on), after = briefs(plan.dependents.get(step.id));
  const parents = ancestors(plan, step.id).map(brief), children = childrenOf(plan, step.id).map(brief);
  const events = plan.history.filter(event => event.step_id === step.id), said = plan.messages.filter(message => message.step_id === step.id);
  const overrulable = plan.may_decide && plan.refused.includes(step.id) && !hold;
  const asked = hold?.kind === 'step' && hold.step_id === step.id, runs = withStandings(plan, step);
  const inputs = [{ ...step, standing: step.standing.approved }, runs, before, after, parents, children, events.length, plan.delivered, plan.closed, Boolean(hold), asked, overrulable, link({})];
  draw(region, inputs, () => [
    !asked && [
      h('p', { class: 'panel-status' }, badge(step.shown, step.label), h('span', { class: 'muted' }, [`Step ${step.id}`, step.status === 'in_progress' && step.agent, ...remarks(step)].filter(Boolean).join(' · '))),
      heading('h2', step.title),
    ],
    h('p', { class: 'timing muted' }), h('div', { class: 'edits' }, editLinks(plan, step)),
    overrulable && h('a', { id: 'overrule', class: 'button small', href: link({ step: step.id, form: 'review' }), 'data-key': 'overrule' }, 'Overrule the reviewer'),
    !asked && [
      report(step.id, { ...step, check_runs: runs }), changedFiles(step),
      prose(step.status === 'skipped' ? 'Why it was skipped' : 'Why it was reopened', step.explanation),
      prose('It counts against the plan', step.dodged), prose('Why it needs approval', step.hold_reason),
      spec(step, plan.fields),
    ],
    notes(step), said.length > 0 && section('Messages', messageList(plan, said, false)), answered(step),
    attempts(step), prose('Previous result', step.previous_result), toolCalls(step),
    related('Part of', parents), !asked && [related('Sub-steps', children), related('Comes after', before)], related('Leads to', after),
    events.length > 0 && section('History', h('ol', { class: 'events' }, events.toReversed().map(event => entry(event, plan.fields)))),
  ]);
  const time = timeTaken(plan, step);
  draw(region.querySelector('.timing'), time, () => time);
}
