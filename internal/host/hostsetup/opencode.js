// planstep's hooks for opencode. `planstep install opencode --hooks` writes this file, and `uninstall` removes it.
import { execFile } from "node:child_process";

const command = ["planstep", "hook", "opencode"];

/**
 * @typedef {{additionalContext?: string, permissionDecisionReason?: string}} Specific
 * @typedef {{reason?: string, hookSpecificOutput?: Specific}} Answer
 * @typedef {{tool: string, sessionID: string, callID: string, args?: object}} ToolCall
 * @typedef {{output?: string, content?: object[], metadata?: {exit?: number}}} ToolResult
 * @typedef {{sessionID: string, info?: {id: string, parentID?: string}}} Properties
 */

/** @param {{directory: string, client: {session: {promptAsync: (request: object) => Promise<unknown>}}}} host */
export const Planstep = async ({ directory, client }) => {
  /** @type {Map<string, Promise<Answer>>} */
  const reminders = new Map();
  /** @type {Map<string, string>} */
  const parents = new Map(); // the session that started each subagent's
  /** @type {Set<string>} */
  const continued = new Set(); // sessions that were sent back to work
  /** @type {Set<string>} */
  const broken = new Set(); // sessions that ended in an error, or that the person stopped

  /**
   * Any fault gives an empty answer, so that opencode goes on.
   * @param {string} name
   * @param {string} session
   * @param {object} [more]
   * @returns {Promise<Answer>}
   */
  const ask = (name, session, more) =>
    new Promise((resolve) => {
      const child = execFile(command[0], command.slice(1), { timeout: 15000 }, (_, stdout) => {
        try {
          resolve(JSON.parse(stdout));
        } catch {
          resolve({});
        }
      });
      const parent = parents.get(session);
      const who = { session_id: parent ?? session, agent_id: parent && session };
      child.stdin?.on("error", () => {});
      child.stdin?.end(JSON.stringify({ hook_event_name: name, cwd: directory, ...who, ...more }));
    });

  /** @param {string} session */
  const idle = async (session) => {
    const state = { stop_hook_active: continued.delete(session), status: broken.delete(session) ? "aborted" : "" };
    const { reason } = await ask("Stop", session, state);
    if (!reason) return;
    continued.add(session);
    await client.session.promptAsync({ path: { id: session }, body: { parts: [{ type: "text", text: reason }] } });
  };

  return {
    /** @type {(input: {sessionID?: string}, output: {system: string[]}) => Promise<void>} */
    "experimental.chat.system.transform": async ({ sessionID }, { system }) => {
      if (!sessionID || parents.has(sessionID)) return;
      // The system prompt is built afresh for each request. The same text each time keeps it cached.
      if (!reminders.has(sessionID)) reminders.set(sessionID, ask("SessionStart", sessionID));
      const reminder = (await reminders.get(sessionID))?.hookSpecificOutput?.additionalContext;
      if (reminder) system.push(reminder);
    },
    /** @type {(call: ToolCall, output: {args: object}) => Promise<void>} */
    "tool.execute.before": async (call, { args }) => {
      const answer = await ask("PreToolUse", call.sessionID, { tool_name: call.tool, tool_input: args });
      const reason = answer.hookSpecificOutput?.permissionDecisionReason;
      if (reason) throw new Error(reason);
    },
    /** @type {(call: ToolCall, result: ToolResult) => Promise<void>} */
    "tool.execute.after": async (call, result) => {
      const response = { content: result.content, exit: result.metadata?.exit };
      const use = { tool_name: call.tool, tool_use_id: call.callID, tool_input: call.args, tool_response: response };
      const news = (await ask("PostToolUse", call.sessionID, use)).hookSpecificOutput?.additionalContext;
      if (news && result.content) result.content.push({ type: "text", text: news });
      else if (news) result.output = `${result.output ?? ""}\n\n${news}`;
    },
    /** @type {(input: {event: {type: string, properties: Properties}}) => Promise<void>} */
    event: async ({ event: { type, properties } }) => {
      const { sessionID, info } = properties;
      if (type === "session.created" && info?.parentID) parents.set(info.id, info.parentID);
      if (type === "session.compacted") reminders.delete(sessionID);
      if (type === "session.error") broken.add(sessionID);
      if (type === "session.idle" && !parents.has(sessionID)) await idle(sessionID);
    },
  };
};
