package studio_test

import (
	"fmt"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

func TestBrowserKeys(t *testing.T) {
	browser := startChromium(t)
	for name, run := range map[string]func(*formTab){
		"keys are added, changed and renamed": editKeys,
		"blackboard files and trees are made": editFiles,
	} {
		t.Run(name, func(t *testing.T) { run(openForm(browser, t)) })
	}
}

func keyField(name string) string { return fmt.Sprintf(`#key-form [name=%q]`, name) }

func keyItem(name string) string { return fmt.Sprintf(`#keys [data-key=%q]`, name) }

// pickFromMenu opens a button's menu, and takes the choice with a label.
func (p *formTab) pickFromMenu(button, label string) {
	p.t.Helper()
	p.click(button)
	p.until(`[...document.querySelectorAll(".choices button")].find((b) => b.textContent === %s)?.toggleAttribute("data-wanted", true)`, label)
	p.click("[data-wanted]")
}

func editKeys(p *formTab) {
	p.click("#new-key")
	p.retype(keyField("name"), "a b"+kb.Enter)
	p.see("#key-fault", "cannot name a key")
	p.retype(keyField("name"), "speed")
	p.choose(keyField("type"), "float")
	p.retype(keyField("default"), "2,5")
	p.control("s")
	p.see("#key-fault", "without a comma")
	p.retype(keyField("default"), "2.5")
	p.control("s")
	p.saved("trees/main.toml", `speed = { type = "float", default = 2.5 }`)

	p.choose(keyField("type"), "enum")
	p.see("#key-fault", "needs values")
	p.retype(keyField("values"), "slow, brisk"+kb.Enter+"<b>fast"+kb.Tab)
	p.see("#edit-notice", "is dropped: 2.5")
	p.choose(keyField("default"), "<b>fast")
	p.choose(keyField("scope"), "all agents (shared)")
	p.see(keyItem("speed"), "shared enum")
	p.retype(keyField("name"), "mood"+kb.Enter)
	p.see("#key-fault", "already a key")
	p.retype(keyField("name"), "pace"+kb.Enter)
	p.see(keyItem("pace"), "")
	p.control("s")
	p.saved("trees/main.toml", `pace = { type = "enum", values = ["slow", "brisk", "<b>fast"], default = "<b>fast", shared = true, renamed_from = "speed" }`)

	p.click("#delete-key")
	p.seeNo(keyItem("pace"))
	p.seeNo("#key-form")
	p.click(keyItem("mood"))
	p.seeValue(keyField("type"), "enum")

	p.retype(keyField("note"), "mine")
	p.do("changing the note elsewhere", chromedp.Evaluate[chromedp.Void](
		`void import("./editor-draft.js").then((m) => m.sendEdit({op: "set-key", name: "mood", fields: {note: "'theirs'", shared: "true"}}))`))
	p.see(keyItem("mood"), "shared enum")
	p.press(kb.Enter)
	p.see("#key-fault", `It is now "theirs".`)
	p.press(kb.Enter)
	p.control("s")
	p.saved("trees/main.toml", `note = "mine"`)
}

func editFiles(p *formTab) {
	const name = `#ask [name="name"]`
	p.pickFromMenu("#tree-menu", "New tree…")
	p.retype(name, "../out"+kb.Enter)
	p.see("#ask-fault", "cannot name a tree")
	p.retype(name, "wolf"+kb.Enter)
	p.see(drawnNode("top"), "")
	p.pickFromMenu("#blackboard-files", "New blackboard…")
	p.retype(name, "beast"+kb.Enter)
	p.pickFromMenu(`#keys [data-file$="beast.toml"] h3 button`, "New key")
	p.retype(keyField("name"), "hungry"+kb.Enter)
	p.see(`#keys [data-file$="beast.toml"]`, "hungry")
	p.pickFromMenu("#tree-menu", "Rename…")
	p.retype(name, "dog"+kb.Enter)
	p.see("#edit-notice", `Renamed "wolf" to "dog"`)
	p.click("#save")
	p.saved("trees/dog.toml", `blackboards = ["beast"]`)
	p.saved("blackboards/beast.toml", `hungry = "bool"`)

	p.pickFromMenu("#tree-menu", "Delete…")
	p.click("#ask .primary")
	p.see("#edit-notice", "Deleted trees/dog.toml")
	p.seeNo(keyItem("hungry"))
}
