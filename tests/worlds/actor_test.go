package worlds

import "testing"

func TestActorsFieldsAndMethods(t *testing.T) {
	expectPrints(t, map[string]string{
		`print(anna, anna.name, anna.class, hen.position.x, anna.forward.y, anna.speed, anna.radius)`: "anna anna Guard 4 1 10 0.25",
		`print(anna.agent == agent, agent.pawn == anna, hen.agent, bert.agent.bb.ward == hen)`:        "true true nil true",

		`print(anna.health, anna.bag[1], anna.mana)`:                                                      "100 key nil",
		`anna.health, anna.bag, hen.owner = 5, nil, anna print(anna.health, anna.bag, hen.owner)`:         "5 nil anna",
		`anna.speed = 2 print(anna.speed)`:                                                                "2",
		`print(anna:IsValid(), anna:IsA("Human"), anna:IsA("Guard"), anna:IsA("Hen"))`:                    "true true true false",
		`print(anna:HasTag("Faction"), anna:HasTag("Fact"))`:                                              "true false",
		`hen:AddTag("a.b") anna:RemoveTag("Faction.Town") print(hen:HasTag("a"), anna:HasTag("Faction"))`: "true false",
		`hen:Teleport(vec(5, 2)) anna:Teleport(hen) print(anna.position.x)`:                               "5",
		`local seen = { [hen] = 1 } print(seen[world:Find("hen")], hen == anna)`:                          "1 false",
	})
}

func TestWrongUsesOfActors(t *testing.T) {
	expectErrors(t, map[string]string{
		`anna.position = vec(1, 1)`:         "use Teleport",
		`anna.name = "x"`:                   "an actor's name cannot be set",
		`anna.Destroy = 1`:                  "an actor's Destroy cannot be set",
		`anna.speed = "fast"`:               "an actor's speed is a number, not a string",
		`anna.speed = -1`:                   "0 or more",
		`anna.trick = print`:                "not plain data",
		`anna[1] = true`:                    "named by strings",
		`anna.bag[1] = "x"`:                 "read-only",
		`anna.HasTag("x")`:                  "colon",
		`anna:HasTag()`:                     "bad argument #1 to actor:HasTag",
		`anna:AddTag("")`:                   "empty",
		`anna:Teleport(vec(2, 0))`:          "wall",
		`anna:Teleport(vec(1e308, 0) * 10)`: "finite",
		`hen:Destroy() hen.eggs = 1`:        `cannot set eggs of "hen", which has been destroyed`,
		`hen:Destroy() hen:AddTag("x")`:     "destroyed",
		`hen:Destroy() hen:Teleport(anna)`:  "destroyed",
		`hen:Destroy() anna:Teleport(hen)`:  "destroyed",
	})
}

func TestDestroyClearsKeysAtOnceAndTellsObservers(t *testing.T) {
	start(t, task(`bt.wait(0.2) agent.bb.foe = hen hen:Destroy() print(agent.bb.foe, bert.agent.bb.ward)`)).stepTo(3).expect(`
		1 start Try; @2 start guarding
		2 log Try nil nil
		3 @2 abort guarding; @2 start idle`, "start", "abort", "log")
}

func TestDestroyRemovesTheAgent(t *testing.T) {
	r := start(t, task(`bt.wait(0.2) bert:Destroy() print(bert.agent) bt.wait(0.2) anna:Destroy() print("last") bt.wait(0.1) print("never")`))
	r.stepTo(9).expect(`
		2 log Try nil; @2 finish guarding aborted
		4 log Try last; finish Try aborted`, "finish", "log")
	if r.Len() != 0 {
		t.Errorf("%d agents are left", r.Len())
	}
}

func TestAStaleActorNeverReachesAnother(t *testing.T) {
	const replace = `agent.bb.bag = { hen } anna.pet = hen hen:Destroy()
		local new = world:Spawn { name = "hen", class = "Hen", at = vec(4, 0), props = { eggs = 3 }, tags = { "x" }, tree = "watch" } `
	expectPrints(t, map[string]string{
		replace + `print(hen:IsValid(), hen == new, hen.name, hen.position, hen.class, hen.eggs, hen.agent)`: "false false hen nil nil nil nil",
		replace + `print(hen:HasTag("x"), hen:IsA("Hen"), agent.bb.bag[1] == new, anna.pet:IsValid())`:       "false false false false",
		replace + `hen:RemoveTag("x") hen:Destroy() print(new:IsValid(), new:HasTag("x"))`:                   "true true",
		replace + `print(#world:Near(hen, 9), world:CanSee(hen, new), world:PathLength(anna, hen))`:          "0 false nil",
		replace + `agent.bb.foe = hen print(agent.bb.foe, agent:MoveTo(hen))`:                                "nil false",
		replace + `for i = 1, 3000 do world:Spawn { at = vec(4, 0) }:Destroy() end
			print(agent.bb.bag[1] == hen, anna.pet == hen, hen:IsValid(), world:Find("hen") == new)`: "true true false true",
	})
}
