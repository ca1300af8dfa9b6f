// What the server sends, with what model.js adds to it. Only the type check reads this file.

/** @typedef {{name: string, label: string, kind: 'text' | 'names' | 'flag' | 'json'}} Field */

/** @typedef {{step_id: string, title: string, question: string, token: string}} Question */

/** @typedef {{seq: number, from: string, kind: string, step_id?: string, text: string}} Message */

/**
 * @typedef {object} Standing
 * @property {string} label
 * @property {boolean} [approved]
 * @property {Question} [question]
 * @property {number} [worked_ms]
 * @property {number} [waited_ms]
 * @property {number} [checked_ms]
 * @property {'worked' | 'waited'} [running] the time that still grows
 */

/**
 * @typedef {object} CheckRun
 * @property {string} name
 * @property {boolean} passed
 * @property {string} [step_id]
 * @property {string} [dir]
 * @property {string} [commit]
 * @property {boolean} [uncommitted]
 * @property {boolean} [changed_since]
 */

/**
 * A step also has a member for each Field.
 * @typedef {Record<string, any> & {id: string, title: string, parent?: string, depends_on: string[]}} Wording
 * @typedef {Wording & {status: string, shown: string, label: string, standing: Standing}} Step
 */

/**
 * @typedef {object} Hold
 * @property {string} plan_id
 * @property {string} [step_id]
 * @property {string} token
 * @property {string} goal
 * @property {string} [constraints]
 * @property {Wording[]} steps
 * @property {{title: string, text: string}[]} [exhibits]
 */

/**
 * @typedef {object} Plan
 * @property {string} plan_id
 * @property {string} version
 * @property {number} revision
 * @property {boolean} closed
 * @property {boolean} may_decide
 * @property {number} received when the page got it, by Date.now()
 * @property {Field[]} fields
 * @property {Step[]} steps
 * @property {string[]} held
 * @property {Map<string, Step>} byId
 * @property {Map<string, Step[]>} children by parent, with the top level under ''
 * @property {Message[]} messages
 * @property {{seq: number, at: string}[]} history
 * @property {CheckRun[]} check_standings
 * @property {string} state
 * @property {boolean} [plan_held]
 * @property {Finding[]} [findings]
 */

/**
 * @typedef {object} Finding
 * @property {string} kind
 * @property {string} [step_id]
 * @property {string} text
 * @property {boolean} counts
 */

export {};
