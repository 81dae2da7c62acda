//   POST api/restart    {}             Clock
//   GET  api/ground?left=X&top=Y&cell=C&columns=N&rows=N[&agent=N]   rows as an Arena's, as of now, or null
//                                      unless a game's own world is a Ground

import "./protocol";

declare module "./protocol" {
  interface Clock {
    canRestart?: boolean;
    /** The pause began because every agent had stopped. */
    allStopped?: boolean;
    /** Why no further frame can run. */
    ended?: string;
  }
  interface State {
    /** Missing for a frame in which no page was open. */
    groups?: Groups;
  }
  /** Each list has at most 30, and its "more" counts the rest. */
  interface Groups {
    squads?: { selector: string; name: string; keys: string[]; members: AgentList }[];
    moreSquads?: number;
    /** The watched agent's come first. In a crowd there are only those, and ownClaims is set. */
    claims?: { name: string; slots: number; holders: AgentList; waiters: AgentList }[];
    moreClaims?: number;
    ownClaims?: boolean;
    /** The watched agent's; moreCalls counts other agents' too. function is missing for a task in Go. */
    calls?: (Place & { label: string; function?: string })[];
    moreCalls?: number;
    /** Anyone's since the frame since, oldest first. mod is missing for the game's own. */
    events?: { frame: number; name: string; payload: string; mod?: string; by?: NamedAgent; handledBy?: string[] }[];
    moreEvents?: number;
    since: number;
  }
  interface NamedAgent { id: number; name: string }
  interface AgentList { agents?: NamedAgent[]; more?: number }
  interface Arena {
    /** The corner of a piece of a game's own world, which the page chooses. Points there are the game's. */
    corner?: Point;
  }
  interface Scene {
    /** Of this frame, only the watched agent's pawn was remembered. */
    alone?: boolean;
  }
}
