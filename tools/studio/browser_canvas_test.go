package studio_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/btlua/btlua"
)

func TestBrowserCanvas(t *testing.T) {
	browser := startChromium(t)
	for _, test := range []struct {
		name string
		run  func(context.Context, *testing.T)
	}{
		{"150 nodes can be read, folded and searched", readLargeTree},
		{"2,000 nodes cost no more than those in view", boundLargeTree},
		{"Follow follows, or is unlit", followThroughSubtrees},
		{"keys and drags follow the layout", editInBothLayouts},
		{"a patch's nodes are marked, what it took out is not live, and drafted trees are listed", showPatches},
	} {
		t.Run(test.name, func(t *testing.T) { test.run(browser, t) })
	}
}

// dutyTree has a root and 25 nodes for each duty.
func dutyTree(duties int) string {
	var tree strings.Builder
	tree.WriteString("root = 'day'\n[blackboard]\nalarm = 'bool'\nnoise = 'int'\n[nodes.day]\ntype = 'Sequence'\nchildren = [\n")
	for duty := range duties {
		fmt.Fprintf(&tree, "{ type = 'Selector', name = 'duty_%d', children = [\n", duty)
		for plan := range 4 {
			id := fmt.Sprint(duty, "_", plan)
			fmt.Fprintf(&tree, `{ type = 'Sequence', name = 'plan_%[1]s', decorators = [{ type = 'Blackboard', name = 'calm_%[1]s', key = 'alarm', invert = true, aborts = 'both' }], children = [
  { type = 'Wait', name = 'wait_by_the_northern_gate_%[1]s', seconds = 1 },
  { type = 'Log', name = 'say_%[1]s', text = 'report %[1]s.' },
  { type = 'SetKey', name = 'note_%[1]s', key = 'noise', value = %[2]d },
  { type = 'Log', name = 'done_%[1]s', text = 'done' },
] },
`, id, duty)
		}
		tree.WriteString("] },\n")
	}
	return tree.String() + "]\n"
}

func spawnMain(mods *btlua.Mods, options btlua.Options) (*btlua.Host, error) {
	h, err := mods.NewHost(options)
	if err == nil {
		_, err = h.Spawn("main", nil, nil)
	}
	return h, err
}

func openOnLaptop(browser context.Context, t *testing.T, game *tabGame) *tab {
	t.Helper()
	page := openTab(browser, t, game.studio)
	page.do("resizing", chromedp.EmulateViewport(1366, 768))
	game.play(1)
	page.see("#tree .node.active", "")
	return page
}

// inCanvas is JavaScript that tells whether an element lies wholly in the tree's frame.
const inCanvas = `((e) => {
	const box = e?.getBoundingClientRect(), frame = document.querySelector("#tree").getBoundingClientRect();
	return box && box.left >= frame.left && box.right <= frame.right && box.top >= frame.top && box.bottom <= frame.bottom;
})`

func (p *tab) seeInCanvas(selector string) {
	p.t.Helper()
	p.until(inCanvas+`(document.querySelector(%s))`, selector)
}

func (p *tab) pressShifted(key string) {
	p.t.Helper()
	p.do("typing with Shift", chromedp.KeyEvent(key, chromedp.KeyModifiers(kb.ModifierShift)))
}

func foldOf(name string) string { return fmt.Sprintf(`#tree [data-fold$=%q]`, name) }

func readLargeTree(browser context.Context, t *testing.T) {
	const (
		nothingCut = `[...document.querySelectorAll(".node, .node-head, .node-head b, .node-lines, #tree-bar, #path-bar, #edit-bar")]
			.every((e) => (e.matches(".node") || e.scrollWidth <= e.clientWidth) && e.scrollHeight <= e.clientHeight + 1)`
		badgesClear = `[...document.querySelectorAll(".node-order")].every((e) => e.previousSibling.getBoundingClientRect().right <= e.getBoundingClientRect().left)`
	)
	page := openOnLaptop(browser, t, startTabGame(t, map[string]string{"trees/main.toml": dutyTree(6)}, spawnMain))
	page.see(`#layout[aria-pressed="true"]`, "")
	page.until(`[...document.querySelectorAll("#tree .node")].filter((e) => ` + inCanvas + `(e) && e.getBoundingClientRect().height >= 16).length >= 25`)
	page.until(nothingCut)

	page.click("#fold-all")
	page.see(foldOf("duty_5"), "+24")
	page.see(foldOf("duty_0")+" .inside-agent", "")
	page.until(`!document.querySelector(%s).checkVisibility()`, foldOf("duty_1")+" .inside-agent")
	page.seeNo(drawnNode("plan_0_0"))

	for _, search := range [][2]string{{"setkey", "24 found"}, {"alarm", "24 found"}, {"CALM_2", "4 found"}, {"(", "none found"}, {"report 5_", "4 found"}} {
		page.retype("#tree-search", search[0])
		page.until(`document.querySelector("#tree-matches").textContent === %s`, search[1])
	}
	page.see(foldOf("duty_5")+" .inside-match", "")
	page.seeNo(foldOf("duty_4") + ".hides-match")
	page.press(kb.Enter)
	page.seeInCanvas(drawnNode("say_5_0") + ".selected.match")
	page.click("#previous-match")
	page.seeInCanvas(drawnNode("say_5_3") + ".selected")
	page.see("#tree-matches", "4 of 4")
	page.until(nothingCut + " && " + badgesClear)
	page.click(foldOf("plan_5_3"))
	page.see(drawnNode("plan_5_3")+".selected", "")

	page.click("#active-path li:last-child button")
	page.seeInCanvas(drawnNode("gate_0_0") + ".selected")
	page.click("#unfold-all")
	page.click("#layout")
	page.see(`#layout[aria-pressed="false"]`, "")
	page.retype("#tree-search", "gate_5_3"+kb.Enter)
	page.seeInCanvas(drawnNode("gate_5_3") + ".selected")
	page.until(nothingCut + " && " + badgesClear)

	for _, side := range []string{"left", "bottom", "right"} {
		page.click("#toggle-" + side)
	}
	page.do("reloading", chromedp.Reload())
	page.see("#tree .node", "")
	page.until(`((e) => e.clientWidth === 1366 && e.clientHeight > 620)(document.querySelector("#tree"))`)
	page.see(`#layout[aria-pressed="false"]`, "")
	page.click("#toggle-left")
	page.see(".agent-row", "")
	page.click("#toggle-right")
	page.click("#mode-edit")
	page.see(`#tree [draggable="true"]`, "")
	page.until(nothingCut)
}

func boundLargeTree(browser context.Context, t *testing.T) {
	game := startTabGame(t, map[string]string{"trees/main.toml": dutyTree(80)}, spawnMain)
	page := openOnLaptop(browser, t, game)
	page.do("counting the work", chromedp.Evaluate[chromedp.Void](`{
		window.most = { nodes: 0, changes: 0, blocks: 0 };
		const tree = document.querySelector("#tree");
		new MutationObserver((changes) => {
			most.changes = Math.max(most.changes, changes.length);
			most.nodes = Math.max(most.nodes, tree.querySelectorAll(".node").length);
		}).observe(tree, { subtree: true, childList: true, attributes: true, characterData: true });
		for (const canvas of tree.querySelectorAll("canvas")) {
			const pen = canvas.getContext("2d"), { clearRect, fillRect } = pen;
			let blocks = 0;
			pen.clearRect = (...box) => { blocks = 0; clearRect.apply(pen, box); };
			pen.fillRect = (...box) => { most.blocks = Math.max(most.blocks, ++blocks); fillRect.apply(pen, box); };
		}
	}`))
	check := func(what string, changes int) {
		t.Helper()
		most, err := chromedp.Run(page.ctx, chromedp.Evaluate[map[string]int]("most"))
		t.Logf("%s: at most %v", what, most)
		if err != nil || most["nodes"] > 100 || most["changes"] > changes || most["blocks"] > 800 || most["blocks"] == 0 {
			t.Errorf("%s took up to %v in a frame (%v)", what, most, err)
		}
	}
	game.play(17)
	page.see(drawnNode("gate_1_0")+".active", "")
	check("a new state", 150)

	page.do("pressing the minimap's end", chromedp.MouseClickXY(page.point("#minimap", 0.5, 0.995)))
	page.see(drawnNode("plan_79_2"), "")
	page.see(`#follow[aria-pressed="false"]`, "")
	page.seeInCanvas(drawnNode("day"))
	page.seeNo(drawnNode("gate_1_0"))
	page.retype("#tree-search", "_")
	page.see("#tree-matches", "2000 found")
	page.click("#fit")
	page.seeNo("#tree .node")
	page.click(".tree-far")
	page.seeInCanvas("#tree .node.selected")
	check("moving about", 300)
}

func followThroughSubtrees(browser context.Context, t *testing.T) {
	const lit, unlit = `#follow[aria-pressed="true"]`, `#follow[aria-pressed="false"]`
	game := startTabGame(t, map[string]string{
		"trees/main.toml": `[root]
type = "Sequence"
name = "life"
children = [{ type = "RunBehavior", name = "work", tree = "shift" }, { type = "Wait", name = "sleep", seconds = 1 }]`,
		"trees/shift.toml": dutyTree(3),
	}, spawnMain)
	page := openOnLaptop(browser, t, game)
	game.play(1)
	page.see("#active-path", "lifeworkshiftdayduty_0plan_0_0wait_by_the_northern_gate_0_0")
	page.click("#running-task")
	page.seeInCanvas(drawnNode("gate_0_0") + ".active")
	game.play(31) // a duty takes 13 frames
	page.seeInCanvas(drawnNode("gate_2_0") + ".active")
	game.play(13)
	page.seeInCanvas(drawnNode("sleep") + ".active")
	game.play(13)
	page.seeInCanvas(drawnNode("gate_0_0") + ".active")
	page.see(lit, "")

	page.click(drawnNode("say_0_0"))
	page.see(unlit, "")
	page.click("#follow")
	game.play(26)
	page.seeInCanvas(drawnNode("gate_2_0") + ".active")
	page.see(lit, "")

	page.click("#active-path li:nth-child(2) button")
	page.see(drawnNode("work")+".selected", "")
	page.click("#follow")
	page.see(lit, "")
	page.click(".node-enter")
	page.see(unlit, "")
}

// dragNode drops a node on a spot of another, given in fractions of its stack's size.
func dragNode(page *tab, name, onto string, across, down float64) {
	page.t.Helper()
	page.see(drawnNode(name)+`[draggable="true"]`, "")
	page.until(fmt.Sprintf(`((from, onto) => {
		const box = onto.parentNode.getBoundingClientRect();
		const at = { bubbles: true, cancelable: true, clientX: box.x + box.width * %v, clientY: box.y + box.height * %v };
		from.dispatchEvent(new DragEvent("dragstart", at));
		for (const type of ["dragover", "drop"]) onto.dispatchEvent(new DragEvent(type, at));
		return true;
	})(document.querySelector(%%s), document.querySelector(%%s))`, across, down), drawnNode(name), drawnNode(onto))
}

func editInBothLayouts(browser context.Context, t *testing.T) {
	_, page := openCamp(browser, t)
	page.click("#mode-edit")
	page.click(drawnNode("duty") + `[draggable]`)
	walk := func(steps ...string) {
		t.Helper()
		for i := 0; i < len(steps); i += 2 {
			page.press(steps[i])
			page.see(drawnNode(steps[i+1])+".selected", "")
		}
	}
	before := func(side, first, second string) {
		t.Helper()
		page.until(`((side, ...nodes) => nodes.map((e) => document.querySelector(e)?.getBoundingClientRect()[side]).reduce((a, b) => a < b))(%s, %s, %s)`,
			side, drawnNode(first), drawnNode(second))
	}
	walk(kb.ArrowDown, "alarmed", kb.ArrowDown, "flee", kb.ArrowRight, "rest")
	dragNode(page, "run", "shout", 0.1, 0.9)
	before("left", "run", "shout")

	page.click("#layout")
	page.click(drawnNode("duty"))
	walk(kb.ArrowRight, "flee", kb.ArrowRight, "run", kb.ArrowDown, "shout", kb.ArrowDown, "rest", kb.ArrowUp, "flee", kb.ArrowUp, "alarmed", kb.ArrowLeft, "duty")
	dragNode(page, "run", "shout", 0.1, 0.9)
	before("top", "shout", "run")
	page.see(drawnNode("run")+".selected", "")
	page.pressShifted(kb.ArrowUp)
	before("top", "run", "shout")

	// A Wait's seconds may not be negative.
	page.retype(`#form [name="seconds"]`, "-1"+kb.Enter)
	page.see(drawnNode("run")+".faulty", "")
	page.click(foldOf("flee"))
	page.see(foldOf("flee")+" .inside-fault", "")
	page.retype(`#form [name="name"]`, "bolt"+kb.Enter)
	page.see(foldOf("bolt"), "+2")

	page.do("listening", chromedp.Evaluate[chromedp.Void](`addEventListener("contextmenu", (e) => { window.menuOn = e.target.closest("[data-path]").dataset.path; })`))
	x, y := page.point(drawnNode("rest"), 0.5, 0.5)
	page.do("right-clicking", chromedp.MouseClickXY(x, y, chromedp.ButtonRight))
	page.see(drawnNode("rest")+".selected", "")
	page.until(`window.menuOn === "duty/rest"`)
}

func showPatches(browser context.Context, t *testing.T) {
	root := t.TempDir()
	for name, text := range map[string]string{
		"camp/trees/main.toml": campTree,
		"feast/mod.toml":       "depends = ['camp']",
		"feast/patches/main.toml": `tree = "main"
[[edit]]
node = "flee"
replace = { type = "Wait", name = "eat", seconds = 100 }`,
	} {
		path := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	page := openOnLaptop(browser, t, startTabGame(t, campFiles(), func(_ *btlua.Mods, options btlua.Options) (*btlua.Host, error) {
		mods, err := btlua.LoadDirs([]string{filepath.Join(root, "camp"), filepath.Join(root, "feast")})
		if err != nil {
			return nil, err
		}
		return spawnMain(mods, options)
	}))
	page.click("#mode-edit")
	page.see(drawnNode("eat")+" .node-mod", "feast")
	page.seeNo(drawnNode("rest") + " .node-mod")
	page.see(".stack.displaced", "replaced by feast · does not run")
	page.click(".stack.displaced .node-fold")
	page.see(".node.displaced", "shout")
	page.seeNo(".displaced [data-path], .displaced [draggable=true], .displaced .active")

	page.do("making a tree", chromedp.Evaluate[chromedp.Void](`void import("./editor-draft.js").then((m) => m.sendEdit({ op: "new-tree", name: "fresh" }))`))
	page.seeValue("#tree-picker", "camp:fresh")
	page.click("#mode-watch")
	page.seeNo(`#tree-picker [value="camp:fresh"]`)
}
