// What the page and the server say to each other. All routes are relative to where
// the studio is mounted, and speak JSON. A failure is a status of 400 or more with a Failure.
//
//   GET  api/project                   Project
//   GET  api/tree?tree=ID              Tree
//   GET  api/state?agent=N[&frame=F]   State, of now or of a frame in the history; watches the agent
//   GET  api/agents?q=TEXT&offset=N    AgentPage
//   GET  api/timeline?agent=N          Timeline
//   GET  api/arena                     Arena, or null without one
//   GET  api/why?agent=N&tree=ID&node=PATH[&frame=F]   Answer
//   POST api/control    Control        Clock
//   POST api/set        KeyWrite       {}
//   POST api/breakpoints Breakpoint[]  Breakpoint[], replacing all
//   GET  api/draft?tree=ID[&mod=NAME]  Draft
//   POST api/draft      DraftRequest   Draft
//   GET  api/drafts                    DraftStatus, which a page polls
//   GET  api/source?file=F&line=N[&id=N]   Source; with the id of a LogLine, the file as it was then
//   POST api/until-abort  {agent}          Clock; resumes, and pauses at the agent's next abort
//   POST api/restart    {}             Clock
//   GET  api/ground?left=X&top=Y&cell=C&columns=N&rows=N[&agent=N]   rows as an Arena's, as of now, or null
//                                      unless a game's own world is a Ground

export interface Failure { error: string }

export interface Project {
  title: string;
  /** A trace has no host: nothing can be set, stepped or edited. */
  source: "host" | "trace";
  editable: boolean;
  hz: number;
  trees: TreeID[];
  types: NodeType[];
  /** In the order of loading. readOnly says why one cannot be edited. */
  mods: { name: string; depends: string[]; readOnly?: string }[];
}

/** "mod:name" */
export type TreeID = string;
export type Kind = "composite" | "task" | "decorator" | "service";

export interface NodeType { name: string; kind: Kind; doc: string; script: boolean; mod?: string; aborts: string[]; params: Param[] }
export interface Param {
  name: string;
  doc: string;
  /** As the node reference spells them: "bool", "int", "float", "string", "vector", "enum", ... */
  types: string[];
  form: "value" | "key" | "tree" | "other";
  values?: string[];
  /** TOML text. */
  default?: string;
  required: boolean;
  min?: number;
  max?: number;
  /** It takes no "$key". */
  literal?: boolean;
}

export interface Tree { id: TreeID; file: string; extends?: TreeID; keys: KeyDeclaration[]; root: TreeNode | null }
export interface KeyDeclaration {
  name: string;
  type: string;
  values?: string[];
  /** Who declares it. */
  mod?: string;
  file?: string;
  /** In a draft only: the declaration's other fields, as TOML text, and what is wrong. */
  fields?: Record<string, string>;
  faults?: Fault[];
}
export interface TreeNode {
  /** Unique in its tree: the "node" of trace events. */
  path: string;
  /** In a draft only: stays the same while edits change the path. An edit takes it in place of a path. */
  id?: string;
  /** The mod that wrote the node. */
  mod?: string;
  /** The branches that a patch has put this node in place of, or has taken out below it. They do not run. */
  displaced?: { by: string; file: string; how: "replaced" | "removed"; node: TreeNode }[];
  kind: Kind;
  type: string;
  name?: string;
  note?: string;
  /** The static description, a line each. */
  lines: string[];
  /** Execution order. The branch of a composite or a task spans first <= order < past. */
  order: number;
  first: number;
  past: number;
  aborts?: "self" | "lower_priority" | "both";
  subtree?: TreeID;
  file: string;
  line: number;
  /** The parameters that patches set, and where. */
  patched?: { name: string; file: string; line: number }[];
  decorators: TreeNode[];
  services: TreeNode[];
  children: TreeNode[];
  /** In a draft only: what the file says, as TOML text by field, and what is wrong. */
  fields?: Record<string, string>;
  faults?: Fault[];
  /** In a draft only: why this node cannot be edited, if so. */
  locked?: string;
}
export interface Fault { severity: "error" | "warning"; text: string; file: string; line: number }

export interface Place { tree: TreeID; node: string }
export interface Clock {
  frame: number;
  time: number;
  /** The first frame that the history still holds for the watched agent. */
  oldest: number;
  paused: boolean;
  speed: number;
  /** Rises with each reload; the page then fetches the project and its trees again. */
  generation: number;
  /** The breakpoint that paused the run. */
  hit?: { breakpoint: Breakpoint; agent: number; name: string; text: string; place?: Place };
  /** Rises with each new host, as after a restart or a loaded save. The history then begins again. */
  host: number;
  /** The agent whose next abort will pause the run. */
  untilAbort?: number;
  canRestart?: boolean;
  /** The pause began because every agent had stopped. */
  allStopped?: boolean;
  /** Why no further frame can run. */
  ended?: string;
}
export interface State {
  clock: Clock;
  /** The frame that the rest describes. */
  frame: number;
  agent: AgentRow | null;
  /** Running tasks with all their ancestors, through subtrees. */
  active: Place[];
  /** Observing decorators and ticking services. */
  live: Place[];
  /** Run-time descriptions. The first line of each is short enough for its node. */
  shows: (Place & { text: string })[];
  keys: KeyRow[];
  /** The latest, oldest first: the agent's logs and messages, and anyone's errors, warnings and reloads. */
  log: LogLine[];
  breakpoints: Breakpoint[];
  scene?: Scene;
  /** The failed reload because of which the game runs old code. */
  stale?: LogLine;
  /** Missing for a frame in which no page was open. */
  groups?: Groups;
}
export interface KeyRow {
  name: string;
  type: string;
  text: string;
  values?: string[];
  changed: number;
  /** Who declares it. */
  mod?: string;
  shared?: boolean;
  /** The key that names the squad which shares this one, and the squad that the agent is in. */
  squadKey?: string;
  squad?: string;
}
export interface LogLine { id: number; frame: number; agent: number; kind: "log" | "message" | "error" | "warning" | "reload"; text: string; place?: Place; file?: string; line?: number; traceback?: string[] }
export interface Source { file: string; first: number; lines: string[] }

export interface AgentRow { id: number; name: string; tree: TreeID; task: string; state: "running" | "paused" | "stopped" | "removed" | "unknown" }
export interface AgentPage {
  total: number;
  offset: number;
  agents: AgentRow[];
  /** The agent whose whole name, or else id, was searched for. It may be on another page. */
  exact?: number;
}

export interface Timeline {
  /** to is missing while the task runs. Tasks that overlap have different lanes. */
  spans: (Place & { label: string; lane: number; from: number; to?: number; result?: "succeeded" | "failed" | "aborted" })[];
  marks: { frame: number; kind: "abort" | "set" | "message" | "error"; text: string }[];
}

/** World units; x to the right, y down. rows has "." for an open cell and "#" for a wall. Points are measured from the corner of the first cell. */
export interface Arena {
  width: number;
  height: number;
  cell: number;
  rows: string[];
  /** The corner of a piece of a game's own world, which the page chooses. Points there are the game's. */
  corner?: Point;
}
export type Point = [number, number];
export interface Scene {
  /** At most 2,000, those nearest to the watched agent. facing is in radians. */
  actors: { id: number; name: string; class: string; agent: number; at: Point; facing: number }[];
  /** The rest is for the watched agent. */
  path: Point[];
  cones: { at: Point; facing: number; halfAngle: number; range: number }[];
  /** Its latest query. A score is from 0 to 1, or null for an item that was filtered out. */
  query?: { name: string; items: { at: Point; score: number | null; chosen: boolean }[] };
  /** Of this frame, only the watched agent's pawn was remembered. */
  alone?: boolean;
}

export interface Answer {
  running: boolean;
  headline: string;
  reasons: { text: string; frame?: number; place?: Place }[];
}

export interface Control { paused?: boolean; step?: number; speed?: number }
/** text is as for --set; an empty one clears the key. was is the text that was edited: a table that no longer has it is not written. */
export interface KeyWrite { agent: number; key: string; text: string; was?: string }
/** On a node (it starts or is entered) or on a key (it changes), for one agent. */
export interface Breakpoint { agent: number; place?: Place; key?: string }

/** All drafts are one set, with one history and one revision. This shows the set from one tree. */
export interface Draft {
  /** Rises with each change of the set. */
  revision: number;
  /** The tree as it would run, with its patches. */
  tree: Tree;
  /** The mod that edits go to. */
  mod: string;
  /** With the drafts. */
  trees: TreeID[];
  /** The blackboard files, and whether the tree names each. */
  blackboards: { id: string; file: string; parent?: string; used: boolean; keys: KeyDeclaration[] }[];
  /** What a save would write. */
  files: { name: string; state: "changed" | "new" | "deleted" }[];
  dirty: boolean;
  canUndo: boolean;
  canRedo: boolean;
  faults: Fault[];
  /** The path of a node to select, and a tree to show. */
  select?: string;
  open?: TreeID;
  notice?: string;
  /** TOML text for the clipboard. */
  copied?: string;
  problems: string[];
  /** Whether errors keep the drafts from being saved. Those of a file that is broken on disk do not. */
  blocked: boolean;
  conflicts: Conflict[];
}
/** revision is that of the Draft on which the request was planned. */
export interface DraftRequest {
  tree: TreeID;
  mod?: string;
  revision?: number;
  action: "edit" | "undo" | "redo" | "save" | "discard" | "resolve";
  edit?: Edit;
  /** The action "resolve" ends the conflict of a file. */
  file?: string;
  keep?: "draft" | "disk";
}
export type Edit = NodeEdit | KeyEdit | TreeEdit;

/**
 * node and parent are ids or paths in the draft's tree; values are TOML text. index counts in the parent's
 * children, decorators or services as they are drawn before the edit: the node goes before the one
 * that is there now. kind tells apart types of one name. A composite that is added to the parent ""
 * becomes the root, above the old one. An edit of another mod's tree goes to a patch.
 */
export type NodeEdit =
  | { op: "add"; parent: string; index: number; type: string; kind?: Kind; fields?: Record<string, string> }
  | { op: "move"; node: string; parent: string; index: number }
  | { op: "delete" | "copy" | "cut" | "duplicate"; node: string }
  /** null takes back what the working mod's patch sets, or else removes the field. */
  | { op: "set"; node: string; field: string; value: string | null }
  /** Into a composite or after a task. A decorator or a service goes on the node's branch. */
  | { op: "paste"; node: string; text: string }
  /** Keeps the name, the attachments and the fields that the new type has too. */
  | { op: "retype"; node: string; type: string }
  /** Brings back the node's displaced[index], by removing the working mod's edit that displaced it. */
  | { op: "restore"; node: string; index: number }
  /** Moves a branch into a new tree, which a RunBehavior runs in its place. */
  | { op: "extract"; node: string; name: string };

/** blackboard is the id of a blackboard file, which is then edited in place of the tree's own keys. */
export type KeyEdit =
  | { op: "add-key"; blackboard?: string; name: string; fields: Record<string, string> }
  | { op: "set-key"; blackboard?: string; name: string; fields: Record<string, string | null> }
  | { op: "rename-key"; blackboard?: string; name: string; to: string }
  | { op: "delete-key"; blackboard?: string; name: string }
  | { op: "new-blackboard"; name: string; parent?: string }
  | { op: "rename-blackboard"; blackboard: string; to: string }
  | { op: "delete-blackboard"; blackboard: string }
  | { op: "use-blackboard"; blackboard: string; used: boolean };

export type TreeEdit =
  | { op: "new-tree"; name: string; extends?: TreeID }
  | { op: "rename-tree"; to: string }
  | { op: "delete-tree" };

export interface DraftStatus {
  revision: number;
  /** conflict: the file has changed on disk, and could not be merged. */
  files: { name: string; state: "changed" | "new" | "deleted"; conflict?: boolean }[];
  /** Shown for as long as they hold: a failed save, or a game that goes on with the old trees. */
  problems: string[];
}

/** Where the file would differ, if the draft or the disk won where both have changed. */
export interface Conflict {
  file: string;
  deleted?: "draft" | "disk";
  differences: { line: number; before: string; draft: string; disk: string; after: string }[];
}

/** Each list has at most 30, and its "more" counts the rest. */
export interface Groups {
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

export interface NamedAgent { id: number; name: string }

export interface AgentList { agents?: NamedAgent[]; more?: number }
