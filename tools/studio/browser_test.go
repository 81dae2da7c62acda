package studio_test

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/host/trace"
	"github.com/btlua/btlua/tools/studio"
)

func TestBrowser(t *testing.T) {
	browser := startChromium(t)
	for _, test := range []struct {
		name string
		run  func(context.Context, *testing.T)
	}{
		{"a key aborts a task, and scrubbing goes back before it", abortAndScrub},
		{"a node explains itself", readExplanation},
		{"breakpoints stop the run", stopAtBreakpoints},
		{"typing survives polling and a refusal", typeIntoKeys},
		{"a long table is read and edited in full", editLongTable},
		{"a saved edit changes the agent", editAndSave},
		{"a description of several lines is whole in the details", readDescription},
		{"names stay inside the map", namesAtTheEdges},
		{"the arena and the list pick an agent", pickAgents},
		{"an error shows its source, and markup stays text", errorsAndMarkup},
		{"a trace can be scrubbed but not changed", readTrace},
		{"500 nodes and 10,000 agents", largeRun},
	} {
		t.Run(test.name, func(t *testing.T) { test.run(browser, t) })
	}
}

func abortAndScrub(browser context.Context, t *testing.T) {
	game, page := openCamp(browser, t)
	game.play(2 * tabHz)
	page.see(drawnNode("alarmed")+".live", "")
	setAlarm(page)
	game.play(3 * tabHz)
	page.seeFrame(game)
	page.see(drawnNode("run")+".active", "")
	page.seeNo(drawnNode("rest") + ".active")
	page.see(".log-line", "Run!")

	// The abort is half way along. A tooltip is made only when the pointer moves, and the spans may come later.
	x, y := page.point(chart, 0.25, 0.35)
	page.until(fmt.Sprintf(`(document.querySelector(%%s).dispatchEvent(new PointerEvent("pointermove", {clientX: %v, clientY: %v})),
		document.querySelector("#timeline .panel-tip").textContent.includes("rest: aborted"))`, x, y), chart)

	end, _ := page.point(chart, 0.9, 0.35)
	page.do("scrubbing", chromedp.DragAndDropXY(end, y, x, y))
	page.see(drawnNode("rest")+".active", "")
	page.seeNo(drawnNode("run") + ".active")
	page.see(alarmBox+":disabled:not(:checked)", "")
	page.see(".agent-row.later:not(.watched)", "now: rest")

	page.press(kb.End + kb.ArrowLeft + kb.ArrowLeft)
	page.see(".timeline-position", fmt.Sprintf("Frame %d (", game.frame()-2))
	page.see(alarmBox+":disabled:checked", "")
	page.click("#live")
	page.see(alarmBox+":enabled", "")
}

func readExplanation(browser context.Context, t *testing.T) {
	game, page := openCamp(browser, t)
	page.click(drawnNode("flee"))
	page.see("#why:not(.running)", "alarm")
	page.see("#why", "false")

	setAlarm(page)
	game.play(2)
	page.see("#why.running", "")
	page.click(drawnNode("rest"))
	page.see("#why:not(.running)", "aborted")
	page.see("#why", "alarmed")

	page.click(drawnNode("alarmed"))
	page.see(drawnNode("rest")+".abortable", "")
}

func stopAtBreakpoints(browser context.Context, t *testing.T) {
	game, page := openCamp(browser, t)
	page.click(drawnNode("run"))
	page.click("#toggle-breakpoint")
	page.see(drawnNode("run")+".breakpoint", "")
	setAlarm(page)
	before := game.frame()
	game.play(20)
	page.see("#notice", "Breakpoint")
	page.see(drawnNode("run")+".active", "")
	stopped := game.frame()
	if stopped > before+2 {
		t.Fatalf("the run went from frame %d to %d", before, stopped)
	}

	page.click("#step")
	page.see(".timeline-position", fmt.Sprint("Frame ", stopped+1))
	page.click("#pause")
	page.see("#pause", "Pause")

	page.click(`[data-key="noise"] .key-breakpoint`)
	page.see(`[data-key="noise"] .key-breakpoint[aria-pressed="true"]`, "")
	game.play(5)
	if got := game.frame(); got != stopped+6 {
		t.Fatalf("after a step and five frames from %d, the frame is %d", stopped, got)
	}
	game.set(t, "noise", 3)
	game.play(20)
	page.see("#notice", "noise")
	if got := game.frame(); got > stopped+7 {
		t.Errorf("the key changed after frame %d, and the run went on to %d", stopped+6, got)
	}
}

func typeIntoKeys(browser context.Context, t *testing.T) {
	game, page := openCamp(browser, t, `api/set .* 4\d\d`)
	page.retype(noiseField, "4")
	game.set(t, "noise", 9)
	game.set(t, "mood", "calm")
	game.play(1)
	page.seeValue(moodField, "calm")
	page.press("2" + kb.Enter)
	page.see(noiseField+`[title="42"]`, "")

	page.retype(noiseField, "loud"+kb.Enter)
	page.see(".toast.error", "noise")
	page.seeValue(noiseField+`[aria-invalid="true"]`, "loud")
	page.press(kb.Escape)
	page.seeValue(noiseField, "42")

	game.play(2 * tabHz)
	page.seeNo(".key-row.changed")
}

func editLongTable(browser context.Context, t *testing.T) {
	const field = `[data-key="pack"] textarea`
	files := campFiles()
	files["trees/main.toml"] = strings.Replace(campTree, "[blackboard]", "[blackboard]\npack = 'table'", 1)
	game := startTabGame(t, files, startCampScene)
	page := openTab(browser, t, game.studio)
	game.set(t, "pack", map[string]any{"coin": 5, "note": strings.Repeat("a long way ", 12)})
	shown := `{ coin = 5, note = "` + strings.Repeat("a long way ", 12) + `" }`
	page.seeValue(field, shown)
	page.until(`((e) => e.scrollHeight <= e.clientHeight && e.scrollWidth <= e.clientWidth)(document.querySelector(%s))`, field)

	page.click(field)
	page.do("selecting the 5", chromedp.Evaluate[chromedp.Void]("document.activeElement.setSelectionRange(9, 10)"))
	page.press("6" + kb.Enter)
	page.seeValue(field+`[title^="{ coin = 6,"]`, strings.Replace(shown, "5", "6", 1))
}

func editAndSave(browser context.Context, t *testing.T) {
	game, page := openCamp(browser, t)
	page.click("#mode-edit")
	page.see("#palette", "Selector")
	page.click(drawnNode("shout") + `[draggable="true"]`)
	page.retype(`#form [name="text"]`, "To arms!"+kb.Enter)
	page.see(drawnNode("shout"), "To arms!")
	page.click(drawnNode("alarmed"))
	page.click("#delete")
	page.seeNo(drawnNode("alarmed"))
	page.click("#undo")
	page.see(drawnNode("alarmed"), "")
	page.click("#save")
	page.until(`document.querySelector("#mode-edit").textContent === "Edit"`)

	saved, err := os.ReadFile(filepath.Join(game.dir, "trees", "main.toml"))
	if want := strings.Replace(campTree, "Run!", "To arms!", 1); err != nil || string(saved) != want {
		t.Fatalf("the file is (%v):\n%s\nwant:\n%s", err, saved, want)
	}
	page.click("#mode-watch")
	page.see(".log-reload", "")
	setAlarm(page)
	game.play(2)
	page.see(".log-log", "To arms!")
}

func readDescription(browser context.Context, t *testing.T) {
	_, page := openCamp(browser, t)
	page.click(drawnNode("rest"))
	page.see("#node-now", "left")
	page.do("lengthening the description", chromedp.Evaluate[chromedp.Void](`{
		const real = fetch;
		window.fetch = async (...request) => {
			const reply = await real(...request), body = await reply.json();
			for (const show of body?.shows ?? []) show.text = "waits\n<b>more</b>";
			return Response.json(body, reply);
		};
	}`))
	page.see("#node-now", "waits\n<b>more</b>")
	page.until(`document.querySelector(%s).textContent === "waits"`, drawnNode("rest")+" .node-show")
}

func namesAtTheEdges(browser context.Context, t *testing.T) {
	files := campFiles()
	files["scenes/main.toml"] = "rows = ['" + strings.Repeat("................', '", 5) + "................']\n" +
		"[[actors]]\nname = '" + strings.Repeat("Ada", 30) + "'\nat = [15, 0]\ntree = 'main'\n[[actors]]\nname = 'well'\nat = [0, 5]"
	page := openTab(browser, t, startTabGame(t, files, startCampScene).studio)
	page.do("noting where names are drawn", chromedp.Evaluate[chromedp.Void](`{
		const canvas = document.querySelector(".arena-map"), pen = canvas.getContext("2d");
		window.inside = {};
		pen.fillText = (text, x, y) => inside[text.slice(0, 3)] =
			x >= 0 && x + pen.measureText(text).width <= canvas.clientWidth && y >= 6 && y <= canvas.clientHeight - 6;
	}`))
	page.until(`inside.Ada && inside.wel !== false`)
}

func pickAgents(browser context.Context, t *testing.T) {
	_, page := openCamp(browser, t)
	page.see(".agent-row.watched", "Ada")
	page.click(".arena-enlarge")
	page.until(`document.querySelector(".enlarged .arena-map")?.width > 500`)
	page.hover(".arena-map", 0.5, 0.5)
	page.see("#arena .panel-tip", "Bo")
	page.click(".arena-map")
	page.see(".agent-row.watched", "Bo")
	page.seeValue(moodField, "sleepy")
	page.press(kb.Escape)
	page.seeNo(".enlarged")

	page.click(".agent-row:not(.watched)")
	page.see(".agent-row.watched", "Ada")
	page.seeValue(moodField, "")
}

func errorsAndMarkup(browser context.Context, t *testing.T) {
	const markup = "<img class=injected src=x>"
	files := campFiles()
	files["trees/main.toml"] = strings.NewReplacer(
		`text = "Run!" },`, `text = "log `+markup+`" }, { type = "Trip", name = "trip" },`,
		`[nodes.rest]`, "[nodes.rest]\nname = 'name "+markup+"'\nnote = 'note "+markup+"'",
	).Replace(campTree)
	files["scenes/main.toml"] = strings.Replace(campScene, "Ada", "Ada "+markup, 1)
	files["nodes/trip.lua"] = `local Trip = bt.task("Trip")
function Trip:ReceiveExecute()
  error("error ` + markup + `") -- the culprit
end
`
	game := startTabGame(t, files, startCampScene)
	page := openTab(browser, t, game.studio)
	game.set(t, "mood", markup)
	game.play(2)
	page.see(".agent-row", "Ada "+markup)
	page.seeValue(moodField, markup)
	page.see("#tree .node.active", "name "+markup)
	page.click(`#tree .node.active[data-kind="task"]`)
	page.see("#inspector", "note "+markup)

	setAlarm(page)
	game.play(5)
	page.see(".log-log", "log "+markup)
	page.see(".log-error", "error "+markup)
	page.click(".log-error .log-kind")
	page.see(".log-source .culprit", markup+`") -- the culprit`)
	page.see(".log-traceback", "trip.lua")
	page.see(drawnNode("trip")+".selected", "")
	page.seeNo(".injected")
}

func readTrace(browser context.Context, t *testing.T) {
	var written bytes.Buffer
	writer := trace.NewWriter(&written)
	game := startTabGame(t, campFiles(), func(mods *btlua.Mods, options btlua.Options) (*btlua.Host, error) {
		return startCampScene(mods, btlua.Options{Hz: options.Hz, Trace: writer.Write})
	})
	game.play(tabHz)
	game.set(t, "alarm", true)
	game.play(tabHz)
	if err := writer.Flush(); err != nil {
		t.Fatal(err)
	}
	handler, err := studio.OpenTrace(&written, nil, studio.Options{Title: "camp.jsonl"})
	if err != nil {
		t.Fatal(err)
	}

	page := openTab(browser, t, handler)
	page.see(drawnNode("run")+".active", "")
	page.see(alarmBox+":disabled:checked", "")
	page.see(".key-breakpoint:disabled", "")
	page.see("#mode-edit:disabled", "")
	x, y := page.point(chart, 0.2, 0.35)
	page.do("scrubbing", chromedp.MouseClickXY(x, y))
	page.see(drawnNode("rest")+".active", "")
}

func largeRun(browser context.Context, t *testing.T) {
	const agents, branches, tasksEach = 10_000, 20, 24
	var tree strings.Builder
	tree.WriteString("root = 'all'\n[blackboard]\nalarm = 'bool'\n[nodes.all]\ntype = 'Sequence'\nchildren = [\n")
	for branch := range branches {
		fmt.Fprintf(&tree, "{ type = 'Sequence', name = 'b%d', children = [", branch)
		for task := range tasksEach {
			fmt.Fprintf(&tree, "{ type = 'Wait', name = 'w%d_%d', seconds = 1 }, ", branch, task)
		}
		tree.WriteString("] },\n")
	}
	tree.WriteString("]\n")
	game := startTabGame(t, map[string]string{"trees/main.toml": tree.String()}, func(mods *btlua.Mods, options btlua.Options) (*btlua.Host, error) {
		h, err := mods.NewHost(options)
		for i := 0; i < agents && err == nil; i++ {
			_, err = h.Spawn("main", nil, btlua.Keys{"alarm": i == agents-2})
		}
		return h, err
	})
	page := openTab(browser, t, game.studio)
	page.see(drawnNode("w0_0"), "")
	page.see(".agents-range", "of 10,000")
	page.until(`document.querySelectorAll(".agent-row").length <= 200`)
	page.click(".agents-next")
	page.see(".agent-row.pinned.watched", "agent 1")
	page.click(".agents-previous")
	page.see(".agent-row.watched", "")

	page.retype(".agents-search", "9999")
	page.click(`.agent-row[data-agent="9999"]`)
	page.see(alarmBox+":checked", "")
	game.play(tabHz + tabHz/2)
	page.click(drawnNode("w0_1") + ".active")
	page.see("#why.running", "w0_1")
}
