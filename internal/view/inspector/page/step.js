import { draw, h } from './dom.js';
import { code, data, heading, prose, section, spec } from './fields.js';
import { duration, stepId, words } from './format.js';
import { entry } from './history.js';
import { remarks } from './model.js';
import { link } from './place.js';
import { badge, icon, statuses } from './status.js';

const fold = (key, open, summary, ...content) =>
  h('details', { class: 'fold', 'data-key': key, open }, h('summary', { 'data-key': `${key} summary` }, summary), content);

const checkRuns = (key, runs) => runs?.length > 0 && section('Check output', runs.map((run, i) => fold(`${key} check ${i}`, true,
  [icon(run.passed ? 'completed' : 'blocked'), h('code', {}, run.name),
    h('span', { class: 'muted' }, `${run.passed ? 'passed' : `failed, exit code ${run.exit_code}`} · ${duration(run.duration_ms)}`)],
  run.output && h('pre', {}, run.output))));

const report = (key, work) => [prose('Result', work.result), prose('Evidence', work.evidence), data('Output', work.output), checkRuns(key, work.check_runs)];

const attempts = step => step.failures?.length > 0 && section('Failed attempts', step.failures.map((failure, i) => fold(`${step.id} failure ${i}`, i === step.failures.length - 1,
  [icon('blocked'), h('b', {}, `Attempt ${i + 1}`), h('span', { class: 'muted' }, [failure.agent, failure.reason && words(failure.reason)].filter(Boolean).join(' · '))],
  report(`${step.id} failure ${i}`, failure))));

const toolCalls = step => step.trajectory?.length > 0 && section('Tool calls', step.trajectory.map((call, i) => fold(`${step.id} call ${i}`, false,
  [h('code', {}, call.tool), h('span', { class: 'muted' }, !call.ended ? 'not seen to finish' : call.is_error ? 'failed' : duration(new Date(call.ended) - new Date(call.began)))],
  code('Arguments', call.arguments), code('Result', call.result))));

const related = (name, steps) => steps.length > 0 && section(name, h('ul', { class: 'related' }, steps.map(({ id, title, shown }) =>
  h('li', {}, h('a', { href: link({ step: id }), 'data-key': `${name} ${id}` },
    icon(shown), h('span', { class: 'unseen' }, `${statuses[shown].label}: `), h('span', { class: 'clipped', dir: 'auto' }, title), stepId(id))))));

// showStep leaves out what the question shows, if one about this step is on the screen.
export function showStep(region, plan, step, asked) {
  const brief = id => (({ title, shown }) => ({ id, title, shown }))(plan.byId.get(id));
  const before = step.depends_on.map(brief), after = plan.dependents.get(step.id).map(brief);
  const events = plan.history.filter(event => event.step_id === step.id);
  draw(region, [step, before, after, events.length, asked, link({})], () => [
    !asked && [
      h('p', { class: 'panel-status' }, badge(step.shown), h('span', { class: 'muted' }, [`Step ${step.id}`, ...remarks(step)].join(' · '))),
      heading('h2', step.title),
      report(step.id, step),
      prose(step.status === 'skipped' ? 'Why it was skipped' : 'Why it was reopened', step.explanation),
      prose('Why it needs approval', step.hold_reason),
      spec(step, plan.fields),
    ],
    attempts(step), prose('Previous result', step.previous_result), toolCalls(step),
    !asked && related('Comes after', before), related('Leads to', after),
    events.length > 0 && section('History', h('ol', { class: 'events' }, events.map(event => entry(event, plan.fields)))),
  ]);
}
