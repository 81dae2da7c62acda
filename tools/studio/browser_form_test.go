package studio_test

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/btlua/btlua"
)

const formTree = `[blackboard]
alarm = "bool"
noise = "int"
word = "string"
spot = "vector"
marks = "tags"
mood = { type = "enum", values = ["calm", "angry"] }

[root]
type = "Sequence"
name = "day"
children = [
  { type = "Wait", name = "rest", seconds = 100, decorators = [{ type = "If", name = "quiet", test = "true" }] },
  { type = "Log", name = "shout", text = "Run!" },
  { type = "SetKey", name = "note", key = "word" },
  { type = "RunBehavior", name = "errand", tree = "fetch" },
]
`

const fetchTree = `root = { type = "Sequence", name = "trip", children = [{ type = "Wait", name = "walk", seconds = "$far" }] }

[blackboard]
far = "float"
what = "string"
`

func TestBrowserForm(t *testing.T) {
	browser := startChromium(t)
	for name, run := range map[string]func(*formTab){
		"text stays text":                     textStaysText,
		"fields fit their types":              fieldsFitTypes,
		"a save sends what is typed or stops": saveSendsOrStops,
		"typing outlasts a slow server":       typeWhileServerIsSlow,
		"the form follows its node":           followNode,
		"typing outlasts a reload":            typeThroughReload,
		"a refusal shows at its field":        refuseAtField,
		"nodes are copied as text":            copyAndPaste,
		"the menu changes and extracts":       retypeAndExtract,
		"the palette opens at the cursor":     addAtCursor,
	} {
		t.Run(name, func(t *testing.T) { run(openForm(browser, t)) })
	}
	t.Run("an add-on's edits go to a patch", func(t *testing.T) { workInAddOn(browser, t) })
}

// formTab is a page in edit mode. While slow is locked, the server answers no edit.
type formTab struct {
	*tab
	game *tabGame
	slow sync.Mutex
}

func openForm(browser context.Context, t *testing.T) *formTab {
	t.Helper()
	files := campFiles()
	files["trees/main.toml"], files["trees/fetch.toml"] = formTree, fetchTree
	files["scenes/main.toml"] = strings.Replace(campScene, "sleepy", "calm", 1)
	return editGame(browser, t, startTabGame(t, files, startCampScene))
}

func editGame(browser context.Context, t *testing.T, game *tabGame) *formTab {
	t.Helper()
	p := &formTab{game: game}
	p.tab = openTab(browser, t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost {
			p.slow.Lock()
			defer p.slow.Unlock()
		}
		game.studio.ServeHTTP(w, r)
	}), "api/draft .*status of 4")
	p.click("#mode-edit")
	p.see("#form", "Select a node")
	return p
}

func formField(name string) string { return fmt.Sprintf(`#form [name=%q]`, name) }

func formRow(name string) string { return fmt.Sprintf(`#form [data-field=%q]`, name) }

func (p *formTab) open(name string) {
	p.t.Helper()
	p.click(drawnNode(name))
	p.see("#form .node-heading", name)
}

func (p *formTab) control(key string) {
	p.t.Helper()
	p.do("pressing Ctrl+"+key, chromedp.KeyEvent(key, chromedp.KeyModifiers(chromedp.ModifierCtrl)))
}

func (p *formTab) rightClick(selector string, across, down float64) {
	p.t.Helper()
	x, y := p.point(selector, across, down)
	p.do("right-clicking "+selector, chromedp.MouseClickXY(x, y, chromedp.ButtonRight))
}

// choose picks the option with a label, as a click in the browser's own list would.
func (p *formTab) choose(selector, label string) {
	p.t.Helper()
	p.until(`((select, label) => {
		const option = [...select?.options ?? []].find((o) => o.text === label);
		if (!option) return false;
		select.focus();
		option.selected = true;
		for (const type of ["input", "change"]) select.dispatchEvent(new Event(type, { bubbles: true }));
		return true;
	})(document.querySelector(%s), %s)`, selector, label)
}

func (p *formTab) seeOptions(selector, labels string) {
	p.t.Helper()
	p.until(`[...document.querySelector(%s)?.options ?? []].slice(1).map((o) => o.text).sort().join() === %s`, selector, labels)
}

// drafted waits until the page's draft gives the selected node's field this TOML text.
func (p *formTab) drafted(field, toml string) {
	p.t.Helper()
	p.until(`(import("./store.js").then(async ({ store }) =>
		window.fields = (await import("./tree-model.js")).findNode(store.tree, store.selected)?.node.fields),
		(window.fields?.[%s] ?? "") === %s)`, field, toml)
}

// saved waits for a save, and checks that a file of the mod then holds the text.
func (p *formTab) saved(file, text string) {
	p.t.Helper()
	p.see("#draft-status", "No unsaved")
	p.do("waiting for "+text+" in "+file, chromedp.Func(func(ctx context.Context, _ *chromedp.Target) error {
		for {
			if data, _ := os.ReadFile(filepath.Join(p.game.dir, file)); strings.Contains(string(data), text) {
				return nil
			}
			if _, err := chromedp.Run(ctx, chromedp.Evaluate[bool]("true")); err != nil {
				return err
			}
		}
	}))
}

func textStaysText(p *formTab) {
	p.open("shout")
	for _, test := range [][2]string{
		{"[guard] halt", `"[guard] halt"`}, {"007", `"007"`}, {"1, 2", `"1, 2"`}, {`"so"`, `"\"so\""`}, {"$5", `"$$5"`},
	} {
		p.retype(formField("text"), test[0]+kb.Enter)
		p.drafted("text", test[1])
	}
	p.open("note")
	p.retype(formField("value"), "5"+kb.Enter)
	p.drafted("value", `"5"`)
	p.control("z")
	p.seeValue(formField("value"), "")
	p.open("shout")
	p.seeValue(formField("text"), "$5")
}

func fieldsFitTypes(p *formTab) {
	p.open("note")
	p.choose(formField("key"), "mood")
	p.seeOptions(formField("value"), "angry,calm")
	p.choose(formField("key"), "spot")
	p.retype(formField("value.x"), "1"+kb.Tab+"-.5"+kb.Enter)
	p.drafted("value", "[1, -0.5]")
	p.click(formRow("value") + " .field-clear")
	p.drafted("value", "")
	p.choose(formField("key"), "marks")
	p.retype(formField("value"), "a.b, c"+kb.Enter)
	p.drafted("value", `["a.b", "c"]`)
	p.click(formField("ignore_restart_self"))
	p.drafted("ignore_restart_self", "true")

	p.open("rest")
	p.click(formRow("seconds") + ` [data-switch="key"]`)
	p.seeOptions(formField("seconds"), "noise")
	p.choose(formField("seconds"), "noise")
	p.drafted("seconds", `"$noise"`)

	p.open("quiet")
	p.retype(formField("test"), "not ")
	p.click(formRow("test") + " .chips button")
	p.press(kb.Enter)
	p.drafted("test", `"not alarm"`)

	p.open("errand")
	p.seeOptions(formField("tree"), "fetch")
	for i, row := range [][2]string{{"what", "a, b = }"}, {"far", "07"}} {
		entry := fmt.Sprintf(".field-entry:nth-child(%d) ", i+1)
		p.until(`document.querySelector(".add-row") && performance.getEntriesByType("resource").some((r) => r.name.includes("fetch"))`)
		p.click(".add-row")
		p.choose(entry+"select", row[0])
		p.retype(entry+"input", row[1]+kb.Enter)
	}
	p.drafted("with", `{ what = "a, b = }", far = 7 }`)
	p.open("rest")
	p.open("errand")
	p.seeValue(".field-entry input", "a, b = }")
	p.click(".field-entry .link")
	p.drafted("with", `{ far = 7 }`)
}

func saveSendsOrStops(p *formTab) {
	p.open("rest")
	p.retype(formField("seconds"), "2,5")
	p.open("shout")
	p.control("s")
	p.see(formRow("seconds")+" .field-fault", "such as 2.5")
	p.until(`document.activeElement.value === "2,5"`)
	p.retype(formField("seconds"), "2.5")
	p.control("s")
	p.saved("trees/main.toml", "seconds = 2.5,")
}

func typeWhileServerIsSlow(p *formTab) {
	p.open("rest")
	p.slow.Lock()
	p.retype(formField("seconds"), "1"+kb.Enter+"2")
	p.slow.Unlock()
	p.drafted("seconds", "1")
	p.press("3")
	p.seeValue(formField("seconds"), "123")
	p.control("s")
	p.saved("trees/main.toml", "seconds = 123,")
}

func addAtCursor(p *formTab) {
	p.open("shout")
	p.press(kb.Tab)
	p.see("#picker", "shout")
	p.press("wait" + kb.ArrowDown + kb.ArrowDown + kb.Enter)
	p.see("#form .node-heading", "WaitBlackboardTime")
	p.seeOptions(formField("key"), "noise")
	p.rightClick("#tree", 0.5, 0.02)
	p.see("#picker", "Selector")
	p.press(kb.Escape)
	p.seeNo("#picker")
	p.open("rest")
	p.press(kb.ContextMenu)
	p.see("#node-menu", "Add a decorator")
	p.press(kb.ArrowDown + kb.Enter + "cooldown" + kb.Enter)
	p.see(drawnNode("Cooldown"), "")

	for _, added := range []string{"Or", "Chance", "Blackboard"} {
		p.retype("#palette-search", added+kb.Enter)
		p.see("#form .node-heading", added)
	}
	p.see(drawnNode("Blackboard"), "in Or")
}

func followNode(p *formTab) {
	p.open("day")
	for _, seconds := range []string{"1", "2", "3"} {
		p.retype("#palette-search", "wait"+kb.Enter)
		p.until(`document.querySelector(%s)?.value === ""`, formField("seconds"))
		p.retype(formField("seconds"), seconds+kb.Enter)
		p.drafted("seconds", seconds)
		p.press(kb.Escape)
	}
	p.press(kb.ArrowLeft + kb.ArrowLeft)
	p.seeValue(formField("seconds"), "1")
	p.press(kb.F2 + "first")
	p.slow.Lock()
	p.press(kb.Enter + kb.Escape + kb.ArrowRight)
	p.retype(formField("seconds"), "20")
	p.slow.Unlock()
	p.see(drawnNode("first"), "")
	p.press("0" + kb.Enter)
	p.drafted("seconds", "200")
	p.press(kb.Escape + kb.ArrowRight)
	p.seeValue(formField("seconds"), "3")
}

func typeThroughReload(p *formTab) {
	p.open("shout")
	p.retype(formField("text"), "To ")
	if err := os.WriteFile(filepath.Join(p.game.dir, "trees", "new.toml"), []byte(fetchTree), 0o644); err != nil {
		p.t.Fatal(err)
	}
	mods, err := btlua.LoadDirs([]string{p.game.dir})
	if err != nil {
		p.t.Fatal(err)
	}
	p.game.mu.Lock()
	_, err = p.game.host.Reload(mods, nil)
	p.game.mu.Unlock()
	if err != nil {
		p.t.Fatal(err)
	}
	p.until(`document.querySelector("#tree-bar").textContent.includes("new")`)
	p.press("arms!")
	p.click("#save")
	p.saved("trees/main.toml", `text = "To arms!"`)
}

func refuseAtField(p *formTab) {
	p.open("shout")
	p.choose(formRow("text")+" .field-kind", "TOML")
	p.retype(formField("text"), "{ <b>"+kb.Enter)
	p.see(formRow("text")+" .field-fault", "cannot be used")
	p.retype(formField("name"), "yell"+kb.Enter)
	p.see(drawnNode("yell"), "")
	p.seeValue(formField("text")+`[aria-invalid="true"]`, "{ <b>")
	p.click(formField("text"))
	p.press(kb.Escape)
	p.seeValue(formField("text"), "Run!")
}

func copyAndPaste(p *formTab) {
	p.open("shout")
	p.control("x")
	p.seeNo(drawnNode("shout"))
	p.open("note")
	p.click(formField("note"))
	p.control("v")
	p.until(`document.activeElement.value.includes('text = "Run!"')`)
	p.press(kb.Escape)

	p.rightClick(drawnNode("errand"), 0.3, 0.2)
	p.click(`[data-action="open"]`)
	p.open("walk")
	p.control("v")
	p.see(drawnNode("shout"), "Run!")
	p.control("d")
	p.until(`document.querySelectorAll('#tree [data-path*="shout"]').length === 2`)

	p.open("walk")
	p.slow.Lock()
	p.control("c")
	p.control("v")
	p.slow.Unlock()
	p.until(`document.querySelectorAll('#tree [data-path*="walk"]').length === 2`)

	p.retype(formField("note"), "no tree")
	p.control("a")
	p.control("c")
	p.press(kb.Escape)
	p.control("v")
	p.see(".toast.error", "")
}

func retypeAndExtract(p *formTab) {
	p.open("day")
	p.click("#retype")
	p.click(`#picker [data-type="Selector"]`)
	p.see(drawnNode("day"), "Selector")
	p.rightClick(drawnNode("shout"), 0.3, 0.3)
	p.click(`[data-action="extract"]`)
	p.press("fetch" + kb.Enter)
	p.see("#extract .field-fault", "fetch")
	p.retype("#extract input", "alarm"+kb.Enter)
	p.seeNo("#extract")
	p.control("s")
	p.saved("trees/alarm.toml", "Run!")
}

func workInAddOn(browser context.Context, t *testing.T) {
	p := editGame(browser, t, startTabGame(t, map[string]string{
		"town/trees/main.toml": formTree, "town/trees/fetch.toml": fetchTree,
		"town/scenes/main.toml": strings.Replace(campScene, "sleepy", "calm", 1), "town/scenes/camp.map": campMap,
		"bribes/mod.toml": `depends = ["town"]`,
		"bribes/patches/main.toml": `tree = "main"
blackboard = { price = "float" }
edit = [
  { node = "shout", replace = { type = "Wait", name = "haggle", seconds = "$price" } },
  { node = "rest", set = { deviation = 1 } },
]`,
	}, startCampScene))
	p.open("rest")
	p.see(formRow("deviation"), "patches/main.toml")
	p.click(formRow("seconds") + ` [data-switch="key"]`)
	p.seeOptions(formField("seconds"), "noise")
	p.open("haggle")
	p.see("#form .node-origin", "From bribes")
	p.see("#form .displaced", "bribes replaced shout")

	p.choose("#working-mod", "bribes")
	p.do("reloading", chromedp.Reload())
	p.click("#mode-edit")
	p.see("#mod-note", "as a patch")
	p.see("#form", "Edits go to a patch in bribes")
	p.open("rest")
	p.click(formRow("seconds") + ` [data-switch="key"]`)
	p.seeOptions(formField("seconds"), "noise (from town),price")
	p.choose(formField("seconds"), "noise (from town)")
	p.control("s")
	p.saved("bribes/patches/main.toml", `"$noise"`)

	p.click(formRow("seconds") + ` .field-clear[title*="your patch"]`)
	p.seeValue(formField("seconds"), "100")
	p.open("haggle")
	p.click("#form .displaced .restore")
	p.see("#form .node-heading", "shout")
	p.seeNo("#form .displaced, .stack.displaced")
}
