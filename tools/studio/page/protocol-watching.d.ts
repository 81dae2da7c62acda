//   GET  api/source?file=F&line=N[&id=N]   Source; with the id of a LogLine, the file as it was then
//   POST api/until-abort  {agent}          Clock; resumes, and pauses at the agent's next abort

import "./protocol";

declare module "./protocol" {
  interface Clock {
    /** Rises with each new host, as after a restart or a loaded save. The history then begins again. */
    host: number;
    /** The agent whose next abort will pause the run. */
    untilAbort?: number;
  }
  interface State {
    /** The failed reload because of which the game runs old code. */
    stale?: LogLine;
  }
  interface KeyRow {
    /** Who declares it. */
    mod?: string;
    shared?: boolean;
    /** The key that names the squad which shares this one, and the squad that the agent is in. */
    squadKey?: string;
    squad?: string;
  }
  interface AgentPage {
    /** The agent whose whole name, or else id, was searched for. It may be on another page. */
    exact?: number;
  }
}
