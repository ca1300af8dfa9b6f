// What a view needs beside the plan, read when the view first asks for it and again when it may have changed.
/** @import { Plan } from './types.js' */
import { Failure } from './failure.js';
import { pressEnded } from './press.js';
import { redraw } from './sending.js';

// Files change, and servers recover, with no write to the plan.
const freshFor = 20_000;

/** @typedef {{subject: string, version?: string, at: number, busy?: boolean, value?: any, problem?: string}} Slot */
/** @type {Map<string, Slot>} */
const slots = new Map();

/**
 * Returns the latest value of a subject, if any has come, and has the page drawn again when a newer one does.
 * @template T
 * @param {string} name only one subject is kept under each
 * @param {Plan} plan
 * @param {string} stepId
 * @param {(planId: string, stepId: string) => Promise<T>} read
 * @returns {{value?: T, problem?: string}}
 */
export function fetched(name, plan, stepId, read) {
  const subject = JSON.stringify([plan.plan_id, stepId]), kept = slots.get(name);
  const slot = kept?.subject === subject ? kept : { subject, at: 0 };
  slots.set(name, slot);
  const old = slot.version !== plan.version || Date.now() - slot.at > freshFor && !document.hidden;
  if (old && !slot.busy) {
    Object.assign(slot, { busy: true, version: plan.version });
    read(plan.plan_id, stepId).then(value => Object.assign(slot, { value, problem: '' }), failure => {
      if (!(failure instanceof Failure)) throw failure;
      slot.problem = failure.message;
    }).then(pressEnded).then(() => {
      Object.assign(slot, { busy: false, at: Date.now() });
      redraw();
    });
  }
  return slot;
}
