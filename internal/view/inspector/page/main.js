// The page's state, the polling that keeps it current, and the wiring of its parts.
import { listPlans, readHold, readPlan } from './api.js';
import { showApproval } from './approval.js';
import { byId, draw, h, visible } from './dom.js';
import { Failure } from './failure.js';
import { capital } from './format.js';
import { index } from './model.js';
import { followPlace, move, place } from './place.js';
import { poll } from './poll.js';
import { showPlans } from './sidebar.js';
import { showStep } from './step.js';
import { showSummary } from './summary.js';
import { offerThemes } from './theme.js';
import { credentials } from './transport.js';
import { focusStep, showViews } from './views.js';

const plansPerPage = 100, mostPlans = 5000;
const howToSignIn = 'Paste your token for this server, or open the whole address that planstep inspect printed.';

const state = {
  listing: null,
  limit: plansPerPage,
  plan: null,
  // question is the hold before the selected step, as of one version of the plan.
  question: null,
  // missing is a plan id that the server does not know.
  missing: null,
  // refusal is why the server refused a token, which is not sent again.
  refusal: null,
  troubles: {},
};

const openPlan = () => state.plan?.plan_id === place.plan ? state.plan : null;

const signedOut = () => state.refusal?.token === credentials.token;

// shutOut asks for another token, and leaves nothing on the page for whoever brings it.
function shutOut(token, message) {
  Object.assign(state, { refusal: { token, message }, listing: null, plan: null, question: null, troubles: {} });
  for (const region of ['plans', 'account', 'summary', 'view', 'question', 'step', 'decision']) draw(byId(region), null, () => null);
}

// keepFresh polls the server with a job, and draws what comes of it.
function keepFresh(name, interval, job) {
  return poll(interval, async () => {
    if (signedOut()) return;
    const token = credentials.token;
    try {
      await job();
      delete state.troubles[name];
    } catch (failure) {
      if (!(failure instanceof Failure)) throw failure;
      if (failure.code === 'sign_in_required') shutOut(token, token ? failure.message : howToSignIn);
      else state.troubles[name] = failure.message;
    }
    render();
  });
}

const refreshList = keepFresh('list', 2000, async () => {
  const query = byId('search').value.trim();
  state.listing = { ...await listPlans(query, state.limit), query };
  if (!place.plan && state.listing.plans.length) move({ plan: state.listing.plans[0].plan_id });
});

const refreshPlan = keepFresh('plan', 700, async () => {
  const id = place.plan, known = openPlan();
  if (!id) return;
  try {
    const changed = await readPlan(id, known?.version);
    if (id !== place.plan) return;
    Object.assign(state, { missing: null, plan: changed ? index(changed) : known });
    if (!known) arrive(state.plan);
    else if (changed) refreshList();
    await refreshQuestion(state.plan);
  } catch (failure) {
    if (failure.code !== 'unknown_plan') throw failure;
    Object.assign(state, { missing: id, plan: null });
  }
});

// arrive opens a plan at what a person most likely came for, unless the address says otherwise.
function arrive(plan) {
  const unasked = !place.step && !place.view;
  move({ plan: plan.plan_id, ...unasked && { step: plan.held[0] ?? '', view: plan.answer ? 'answer' : '' } });
}

async function refreshQuestion({ plan_id: planId, version, held }) {
  const { step } = place;
  if (!held.includes(step)) state.question = null;
  else if (state.question?.step !== step || state.question.version !== version) {
    state.question = { planId, step, version, hold: await readHold(planId, step) };
  }
}

function render() {
  const wasSignedIn = byId('sign-in').hidden;
  byId('sign-in').hidden = !signedOut();
  byId('app').hidden = signedOut();
  if (signedOut()) {
    document.title = 'Sign in · planstep';
    byId('sign-in-problem').textContent = capital(visible(state.refusal.message));
    byId('sign-in-problem').className = state.refusal.token ? 'problem' : 'muted';
    if (wasSignedIn) byId('token').focus();
    return;
  }
  const plan = openPlan();
  renderFrame(plan);
  renderPanel(plan);
  if (plan) {
    showSummary(plan);
    showViews(plan);
  }
}

function renderFrame(plan) {
  const { listing } = state, [trouble] = Object.values(state.troubles);
  document.title = plan ? visible(`${plan.held.length ? 'Approval needed · ' : ''}${plan.goal.slice(0, 80)} · planstep`) : 'planstep';
  draw(byId('trouble'), [trouble], () => trouble && `${trouble} This page may be out of date, and keeps trying.`);
  draw(byId('connection'), [!trouble], () => h('span', { class: trouble ? 'offline' : 'live' }, trouble ? 'Not live' : 'Live'));
  draw(byId('account'), [listing?.caller, listing?.role, credentials.typed], () => [
    listing?.caller && h('span', { class: 'clipped' }, `${listing.caller} · ${listing.role}`),
    (credentials.typed || listing?.caller) && h('button', { id: 'sign-out', class: 'quiet', onclick: signOut }, 'Sign out'),
  ]);
  if (listing) showPlans(listing, place.plan, showMorePlans);

  const gone = state.missing === place.plan, none = !place.plan && listing?.plans.length === 0;
  byId('plan').hidden = !plan;
  byId('blank').hidden = !gone && !none;
  draw(byId('blank'), [gone], () => gone
    ? [h('h1', {}, 'There is no such plan'), h('p', {}, 'It may have been deleted. Choose another from the list.')]
    : [h('h1', {}, 'No plans yet'), h('p', {}, 'Ask your agent to plan a task with planstep, or run ', h('code', {}, 'planstep import FILE'), '. The plan appears here at once.')]);
}

function renderPanel(plan) {
  const step = plan?.byId.get(place.step), { question } = state, panel = byId('panel');
  const hold = step && question?.planId === plan.plan_id && question.step === step.id ? question.hold : null;
  panel.hidden = !step;
  showApproval(hold, plan, refreshPlan);
  byId('step').hidden = Boolean(hold && !hold.step_id);
  if (step) showStep(byId('step'), plan, step, Boolean(hold));
  if (panel.dataset.showing === (step?.id ?? '')) return;
  panel.dataset.showing = step?.id ?? '';
  byId('panel-text').scrollTop = 0;
  if (step && !byId('main').checkVisibility()) panel.focus(); // in a narrow window it takes the plan's place
}

function showMorePlans() {
  state.limit = Math.min(state.limit + plansPerPage, mostPlans);
  refreshList();
}

function signOut() {
  credentials.forget();
  shutOut(null, 'You have signed out.');
  render();
}

function closePanel() {
  const { step } = place;
  move({ step: '' });
  focusStep(step);
}

byId('sign-in').addEventListener('submit', event => {
  event.preventDefault();
  credentials.keepTyped(byId('token').value.trim());
  byId('token').value = '';
  state.refusal = null;
  refreshList();
  refreshPlan();
});
byId('search').addEventListener('input', refreshList);
byId('close').addEventListener('click', closePanel);
byId('skip').addEventListener('click', () => byId('main').focus());
byId('menu').addEventListener('click', () => {
  byId('app').classList.add('choosing');
  byId('search').focus();
});
byId('plans').addEventListener('click', event => event.target.closest('a') && byId('app').classList.remove('choosing'));
addEventListener('keydown', event => {
  if (event.key === 'Escape' && byId('app').classList.contains('choosing')) byId('app').classList.remove('choosing');
  else if (event.key === 'Escape' && place.step) closePanel();
  else if (event.key === '/' && !event.target.matches('input, select')) {
    event.preventDefault();
    byId(byId('find').checkVisibility() ? 'find' : 'search').focus();
  }
});

offerThemes();
followPlace(() => {
  render();
  const plan = openPlan();
  if (!plan || plan.held.includes(place.step)) refreshPlan();
});
refreshList();
refreshPlan();
