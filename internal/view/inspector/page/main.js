// The page's state, the polling that keeps it current, and the wiring of its parts.
import { listPlans, readHold, readNextHold, readPlan } from './api.js';
import { hasChanges } from './changes.js';
import { byId, draw, h, visible } from './dom.js';
import { Failure } from './failure.js';
import { capital } from './format.js';
import { index } from './model.js';
import { followNeeds, goToNextNeed, openNeed, showCountInIcon, showNeeds } from './needs.js';
import { showPanel } from './panel.js';
import { enter, followPlace, leave, loadAnew, move, place } from './place.js';
import { poll } from './poll.js';
import { pressEnded } from './press.js';
import { forgetDrafts, keepDrafts, restoreDrafts } from './reload.js';
import { followSending } from './sending.js';
import { beginSession, endSession, followToken, session } from './session.js';
import { showPlans } from './sidebar.js';
import { showSummary } from './summary.js';
import { hasFindingsToDecide } from './trust.js';
import { offerThemes } from './theme.js';
import { credentials } from './transport.js';
import { focusStep, showViews } from './views.js';

const plansPerPage = 100, mostPlans = 5000;
// A server that takes this long is not called live. Files change with no write, so checks are read again this often.
const slowReply = 5000, checksFreshFor = 30_000;
const howToSignIn = 'Paste your token for this server, or open the whole address that planstep inspect printed.';

const state = {
  listing: null,
  limit: plansPerPage,
  plan: null,
  // question is the hold at the place, as of one version of the plan.
  question: null,
  // missing is a plan id that the server does not know.
  missing: null,
  // returned is whether the person has come back to the window since the plan was read.
  returned: false,
  troubles: {},
};

const openPlan = () => state.plan?.plan_id === place.plan ? state.plan : null;

// shutOut asks for another token. The place is kept only if nobody has been at it.
function shutOut(message, refused) {
  endSession();
  if (session.token) forgetDrafts();
  if (state.listing || state.plan) move({ plan: '', view: '', step: '', menu: '' });
  document.title = 'Sign in · planstep';
  showCountInIcon(0);
  byId('sign-in').hidden = false;
  byId('sign-in-problem').textContent = capital(visible(message));
  byId('sign-in-problem').className = refused ? 'problem' : 'muted';
  byId('token').focus();
}

// keepFresh polls the server with a job, and draws what comes of it.
function keepFresh(name, interval, job) {
  return poll(interval, async () => {
    if (followToken() || session.ended) return;
    const slow = setTimeout(() => {
      state.troubles[name] ??= 'planstep is slow to answer.';
      render();
    }, slowReply);
    try {
      await job();
      delete state.troubles[name];
    } catch (failure) {
      if (!(failure instanceof Failure)) throw failure;
      if (failure.code === 'sign_in_required') shutOut(credentials.token ? failure.message : howToSignIn, credentials.token);
      else state.troubles[name] = failure.message;
    } finally {
      clearTimeout(slow);
    }
    await pressEnded();
    render();
  });
}

const refreshList = keepFresh('list', 2000, async () => {
  const query = byId('search').value.trim();
  state.listing = { ...await listPlans(query, state.limit), query };
  const { plans, needs = [] } = state.listing;
  followNeeds(needs);
  if (place.plan || plans.length === 0) return;
  // A narrow window has room for either the list of needs or the first of them.
  if (needs.length > 1 && matchMedia('(max-width: 1100px)').matches) move({ plan: needs[0].plan_id, view: 'graph', menu: 'open' });
  else if (needs.length > 0) openNeed(needs[0]);
  else move({ plan: plans[0].plan_id });
});

const refreshPlan = keepFresh('plan', 700, async () => {
  const id = place.plan, known = openPlan();
  if (!id) return;
  try {
    const checksAreOld = known?.check_standings.length > 0 && (state.returned || Date.now() - known.received > checksFreshFor);
    state.returned = false;
    const changed = await readPlan(id, checksAreOld ? undefined : known?.version);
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
  const unasked = !place.step && !place.view && !place.form, step = plan.held[0] ?? plan.asking[0];
  const finished = plan.closed || plan.state === 'ready_to_aggregate';
  const view = finished && hasChanges(plan) ? 'changes' : plan.answer ? 'answer' : '';
  move({ plan: plan.plan_id, ...!place.view && !place.step && { view }, ...unasked && { form: plan.plan_held && !step ? 'review' : '' } });
  if (unasked && step) enter({ step });
}

const isHeldHere = plan => place.form === 'review' || plan.held.includes(place.step);

async function refreshQuestion(plan) {
  const { plan_id: planId, version } = plan, { step } = place;
  if (!isHeldHere(plan)) state.question = null;
  else if (state.question?.step !== step || state.question.version !== version) {
    const held = plan.held.includes(step);
    const waits = held || plan.refused.includes(step) || !step && (plan.plan_held || hasFindingsToDecide(plan));
    if (!waits && !step && plan.held.length > 0) return move({ step: plan.held[0] }); // it is next
    state.question = { planId, step, version, hold: waits ? await (held ? readNextHold : readHold)(planId, step) : null };
  }
}

function render() {
  if (session.ended) return;
  const plan = openPlan(), { question } = state;
  byId('app').hidden = !state.listing && !plan && Object.keys(state.troubles).length === 0;
  renderFrame(plan);
  const isKnown = question?.planId === place.plan && question.step === place.step;
  showPanel(plan, plan && !isHeldHere(plan) ? null : plan && isKnown ? question.hold : undefined);
  if (plan) {
    showSummary(plan);
    showViews(plan);
  }
}

function renderFrame(plan) {
  const { listing } = state, [trouble] = Object.values(state.troubles);
  const news = plan?.held.length || plan?.plan_held ? 'Approval needed · ' : plan?.asking.length ? 'Answer needed · ' : plan?.answer ? 'Finished · ' : '';
  byId('app').classList.toggle('choosing', Boolean(place.menu));
  // A browser's history keeps titles, so one that could outlast a sign-in names no goal.
  const signedIn = credentials.typed || listing?.caller;
  const goal = plan && listing && !signedIn ? `${plan.goal.slice(0, 80)} · ` : '';
  const waiting = listing?.needs?.length ?? 0;
  document.title = visible(`${waiting ? `(${waiting}) ` : ''}${news}${goal}planstep`);
  showCountInIcon(waiting);
  showNeeds();
  draw(byId('trouble'), [trouble], () => trouble && `${trouble} This page may be out of date, and keeps trying.`);
  draw(byId('connection'), [!trouble], () => h('span', { class: trouble ? 'offline' : 'live' }, trouble ? 'Not live' : 'Live'));
  draw(byId('account'), [listing?.caller, listing?.role, credentials.typed], () => [
    listing?.caller && h('span', { class: 'clipped' }, `${listing.caller} · ${listing.role}`),
    signedIn && h('button', { id: 'sign-out', class: 'quiet', onclick: signOut }, 'Sign out'),
  ]);
  if (listing) showPlans(listing, place.plan, showMorePlans);

  const gone = state.missing === place.plan, none = !place.plan && listing?.plans.length === 0;
  byId('plan').hidden = !plan;
  byId('blank').hidden = !gone && !none;
  draw(byId('blank'), [gone], () => gone
    ? [h('h1', {}, 'There is no such plan'), h('p', {}, 'It may have been deleted. Choose another from the list.')]
    : [h('h1', {}, 'No plans yet'), h('p', {}, 'Ask your agent to plan a task with planstep, or run ', h('code', {}, 'planstep import FILE'), '. The plan appears here at once.')]);
}

function showMorePlans() {
  state.limit = Math.min(state.limit + plansPerPage, mostPlans);
  refreshList();
}

function signOut() {
  credentials.signOut();
  shutOut('You have signed out.');
}

function followSigningOut() {
  if (session.token && !credentials.token && !session.ended) shutOut('You have signed out in another tab.');
}

// A phone may end a hidden page without another event.
function putAway() {
  if (session.token && session.token === credentials.token && !session.ended) keepDrafts(session.token);
}

function closePanel() {
  const { step } = place;
  leave(step && place.form ? { form: '' } : { step: '' });
  if (!place.step) focusStep(step);
}

byId('sign-in').addEventListener('submit', event => {
  event.preventDefault();
  credentials.keepTyped(byId('token').value.trim());
  byId('token').value = '';
  byId('sign-in').hidden = true;
  beginSession();
  loadAnew();
});
byId('search').addEventListener('input', refreshList);
byId('close').addEventListener('click', closePanel);
byId('skip').addEventListener('click', () => byId('main').focus());
byId('menu').addEventListener('click', () => {
  enter({ menu: 'open' });
  byId('search').focus();
});
addEventListener('storage', followSigningOut);
addEventListener('pageshow', followSigningOut);
addEventListener('pagehide', putAway);
addEventListener('visibilitychange', putAway);
addEventListener('focus', () => state.returned = true);
addEventListener('keydown', event => {
  if (session.ended || event.isComposing) return;
  if (event.key === 'Escape' && place.menu) leave({ menu: '' });
  else if (event.key === 'Escape' && (place.step || place.form)) closePanel();
  else if (event.target.matches('input, select, textarea') || event.ctrlKey && !event.altKey || event.metaKey) return;
  else if (event.key.toLowerCase() === 'n') goToNextNeed();
  else if (event.key === '/') {
    event.preventDefault();
    byId(byId('find').checkVisibility() ? 'find' : 'search').focus();
  }
});

offerThemes();
followPlace(() => {
  if (followToken() || session.ended) return;
  render();
  const plan = openPlan();
  if (!plan || isHeldHere(plan)) refreshPlan();
});
followSending(wrote => {
  // What a hold shows of files can change while the plan does not.
  if (wrote && state.question) state.question.version = null;
  render();
  if (wrote) refreshPlan();
});
beginSession();
restoreDrafts(session.token);
refreshList();
refreshPlan();
