// Starts the page.

import { mount as mountAgents } from "./agents.js";
import { mount as mountArena } from "./arena.js";
import { mount as mountBlackboard } from "./blackboard.js";
import { byID } from "./dom.js";
import { mount as mountEditor } from "./editor.js";
import { mount as mountKeys } from "./editor-keys.js";
import { mount as mountModChooser } from "./editor-mod.js";
import { mount as mountTreeActions } from "./editor-trees.js";
import { mount as mountGroups } from "./groups.js";
import { mount as mountInspector } from "./inspector.js";
import { listenToKeys } from "./keyboard.js";
import { mount as mountLog } from "./log.js";
import { mount as mountNotice } from "./notice.js";
import { startSync } from "./sync.js";
import { mount as mountTimeline } from "./timeline.js";
import { mount as mountToolbar } from "./toolbar.js";
import { mount as mountTree } from "./tree.js";

mountToolbar(byID("toolbar"));
mountNotice(byID("notice"));
mountTree(byID("tree"), byID("tree-bar"));
mountInspector(byID("inspector"));
mountAgents(byID("agents"));
mountArena(byID("arena"));
mountBlackboard(byID("blackboard"));
mountTimeline(byID("timeline"));
mountLog(byID("log"));
mountEditor(byID("palette"), byID("form"), byID("edit-bar"));
mountGroups(byID("groups"));
mountKeys(byID("keys"));
mountModChooser(byID("mod-chooser"));
mountTreeActions(byID("tree-actions"));
listenToKeys();
startSync();
