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
 * @property {string} kind
 * @property {string} [step_id]
 * @property {string} token
 * @property {string} goal
 * @property {string} [constraints]
 * @property {Wording[]} steps
 * @property {{title: string, text: string, diff?: boolean}[]} [exhibits]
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
 * @property {boolean} [check_failed]
 * @property {boolean} [files_denied]
 * @property {string[]} refused the steps whose reviewer a person can overrule, with '' for closing
 * @property {number} [delivered] the seq of the latest message that an agent has been given
 * @property {number} longest_message
 * @property {Record<string, string>} formatted HTML, by the Markdown that it was made from
 * @property {Run} [run]
 * @property {Tree} outline
 */

/**
 * @typedef {object} Finding
 * @property {string} kind
 * @property {string} [step_id]
 * @property {string} text
 * @property {boolean} counts
 */

/** @typedef {Pick<Plan, 'steps' | 'byId' | 'children'>} Tree */

/** @typedef {{plan_id: string, goal: string, kind: string, step_id?: string, text: string}} Need */

/** @typedef {{input_tokens?: number, output_tokens?: number, cost_usd?: number}} Usage */

/** @typedef {{step_id?: string, title?: string, worker?: number, phase: string, since: string}} Task */

/**
 * @typedef {object} Run
 * @property {boolean} live
 * @property {string} [host]
 * @property {string} [branch]
 * @property {string} [ended]
 * @property {Task[]} [tasks]
 * @property {{reason: string, until: string, probing?: boolean}} [pause]
 * @property {Usage & {starts: number, unknown?: number}} spent
 */

/**
 * @typedef {object} ChangedFile
 * @property {string} path
 * @property {number} added
 * @property {number} removed
 * @property {boolean} [binary]
 * @property {string} [old] identifies the content before, as new does that after
 * @property {string} [new]
 * @property {string} [flag] set if it deserves a look, and why says what for
 * @property {string} [why]
 */

/** @typedef {{dir: string, files?: ChangedFile[], patches: boolean}} Folder */

/** @typedef {{folders: Folder[], shared_with?: string[], protected?: {standing: string, text: string}[]}} Changes */

/** @typedef {{patch: string, whole: boolean}} Patch */

/** @typedef {{approved: boolean, overruled?: boolean, text: string, feedback?: string}} Verdict */

/** @typedef {{name: string, outcome: string, review?: Verdict}} ReviewedCheck */

/**
 * @typedef {object} ReviewedStep
 * @property {string} id
 * @property {string} title
 * @property {string} [result]
 * @property {string} [problem]
 * @property {string} commit
 * @property {boolean} [unlanded]
 * @property {ChangedFile[]} files
 * @property {boolean} [files_unknown]
 * @property {ReviewedCheck[]} checks
 * @property {Verdict} [review]
 * @property {number} attempts
 * @property {number} seconds
 * @property {Usage} usage
 */

/**
 * @typedef {object} Review
 * @property {string} plan_id
 * @property {boolean} ready
 * @property {string} headline
 * @property {ReviewedCheck[]} required_checks
 * @property {ReviewedStep[]} steps
 * @property {ChangedFile[]} files
 * @property {ChangedFile[]} flagged
 * @property {{purpose: string, line: string, note?: string}[]} commands
 */

export {};
