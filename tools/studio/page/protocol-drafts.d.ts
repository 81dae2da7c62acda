//   GET  api/drafts                    DraftStatus, which a page polls

import "./protocol";

declare module "./protocol" {
  interface DraftStatus {
    revision: number;
    /** conflict: the file has changed on disk, and could not be merged. */
    files: { name: string; state: "changed" | "new" | "deleted"; conflict?: boolean }[];
    /** Shown for as long as they hold: a failed save, or a game that goes on with the old trees. */
    problems: string[];
  }
  interface Draft {
    problems: string[];
    /** Whether errors keep the drafts from being saved. Those of a file that is broken on disk do not. */
    blocked: boolean;
    conflicts: Conflict[];
  }
  /** Where the file would differ, if the draft or the disk won where both have changed. */
  interface Conflict {
    file: string;
    deleted?: "draft" | "disk";
    differences: { line: number; before: string; draft: string; disk: string; after: string }[];
  }
  /** The action "resolve" ends the conflict of a file. */
  interface DraftRequest { file?: string; keep?: "draft" | "disk" }
}
