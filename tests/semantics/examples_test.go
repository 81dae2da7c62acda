package semantics

import "testing"

func TestWorkedExamples(t *testing.T) {
	const patrol = `
		function A:ReceiveAbort() self.left = 2 end
		function A:ReceiveTick()
			print("tick")
			if self:IsTaskAborting() then
				self.left = self.left - 1
				if self.left == 0 then self:FinishAbort() end
			end
		end`
	const untilAborted = `
		1 on alarm?; on S; log S 0.1; start patrol; log patrol tick
		2 log S 0.1; log patrol tick
		3 set alarm true; log S 0.1; abort patrol; log patrol tick`
	guarded := guard(node("A patrol", services(everyFrame("Pulse S"))))
	check(t, []scenario{{
		name: "instant and latent tasks", frames: 5,
		root: sequence(succeed("a", services(everyFrame("Pulse S"))), wait("w", 0.2)),
		want: `
			1 on S; log S 0.1; start a; finish a succeeded
			2 log S 0.1; off S; start w
			3 finish w succeeded
			4 end succeeded`,
	}, {
		name: "a claim with a latent abort", frames: 6, root: guarded, lua: patrol,
		inputs: inputs{3: {raise("alarm")}},
		want: untilAborted + `
			4 log S 0.1; log patrol tick; finish patrol aborted
			5 log S 0.1; off S; start fight`,
	}, {
		name: "a claim that is withdrawn during the abort", frames: 5, root: guarded, lua: patrol,
		inputs: inputs{3: {raise("alarm")}, 4: {lower("alarm")}},
		want: untilAborted + `
			4 set alarm false; log S 0.1; log patrol tick; finish patrol aborted
			5 log S 0.1; off S; on S; log S 0.1; start patrol; log patrol tick`,
	}, {
		name: "a parallel", frames: 6,
		root: sequence(
			parallel("immediate", wait("walk", 0.3), sequence(node("Log look", "text = 'left'"), wait("idle", 1))),
			node("Log done", "text = 'there'")),
		want: `
			1 start walk
			2 start look; log look left; finish look succeeded
			3 start idle; finish walk succeeded
			4 abort idle; finish idle aborted; start done; log done there; finish done succeeded
			5 end succeeded`,
	}})
}
