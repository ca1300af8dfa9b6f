/** @typedef {{code: string, where?: string, message: string}} Problem */

/** A call that did not succeed. The page acts on its code, and only shows its message. */
export class Failure extends Error {
  /** @param {Problem[]} problems at least one */
  constructor(problems) {
    super(problems.map(problem => problem.message).join(' '));
    this.problems = problems;
    this.code = problems[0].code;
  }
}
