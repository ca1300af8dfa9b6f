import { byId, draw, h } from './dom.js';
import { ago, folderName, withSkips } from './format.js';
import { link } from './place.js';
import { doneAs, isClosed, progress, stateBadge } from './status.js';

const item = (plan, openId) => h('li', {},
  h('a', { class: 'plan', href: link({ plan: plan.plan_id, view: '', step: '' }), 'data-key': plan.plan_id, 'aria-current': plan.plan_id === openId && 'page' },
    h('span', { class: 'plan-goal', dir: 'auto' }, plan.goal),
    h('span', { class: 'plan-facts' }, stateBadge(shownState(plan)), h('span', { title: `Updated ${ago(plan.updated)}` }, plan.skips ? withSkips(plan) : `${plan.done}/${plan.total}`)),
    progress([[doneAs(plan), plan.done], ['pending', plan.total - plan.done]], plan.done, plan.total)));

export function showPlans({ plans, more, query }, openId, showMore) {
  draw(byId('plans'), [plans, more, query, openId], () => {
    if (plans.length === 0) return h('p', { class: 'muted none' }, query ? 'No plan matches.' : 'No plans yet.');
    const groups = Map.groupBy(plans, plan => plan.workspace ?? ''), namesakes = Map.groupBy(groups.keys(), folderName);
    const name = workspace => namesakes.get(folderName(workspace)).length > 1 ? workspace : folderName(workspace);
    return [
      [...groups].map(([workspace, group]) => h('section', {},
        h('h2', { title: workspace }, name(workspace) || 'No workspace'),
        h('ul', {}, group.map(plan => item(plan, openId))))),
      more && h('button', { class: 'button', 'data-key': 'more', onclick: showMore }, 'Show more plans'),
    ];
  });
}

function shownState({ state, held, check_failed: checkFailed }) {
  if (checkFailed && state !== 'abandoned') return 'check_failed';
  if (isClosed(state)) return state;
  return held ? 'needs_approval' : state;
}
