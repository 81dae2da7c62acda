package semantics

import "testing"

func TestMessages(t *testing.T) {
	const listens = `function A:ReceiveExecute() end
		function A:ReceiveMessage(agent, name) print(name) end
		S.ReceiveMessage = A.ReceiveMessage
		`
	check(t, []scenario{{
		name: "each goes to services by level, then main tasks, then the current task", frames: 4, show: "log",
		root: node("Sequence", services(node("S outer")), children(subtree("sub"))),
		trees: trees{"sub": tree(node("SimpleParallel", services(node("S inner")),
			children(node("A main"), node("A back"))))},
		lua: listens, inputs: inputs{4: {send("one"), send("two")}},
		want: `
			4 log outer one; log inner one; log main one; log back one
			4 log outer two; log inner two; log main two; log back two`,
	}, {
		name: "one that nobody takes is dropped", frames: 4, show: "log", lua: listens,
		root:   sequence(wait("w", 0.2), node("A")),
		inputs: inputs{1: {send("early")}, 3: {send("between")}, 4: {send("heard")}},
		want:   "4 log A heard",
	}, {
		name: "a task that finishes on one hears no more, and its successor starts at once", frames: 3, show: "log start",
		root: sequence(node("B"), node("A")),
		lua: listens + `function B:ReceiveExecute() end
			function B:ReceiveMessage(agent, name) print(name) self:FinishExecute(true) end`,
		inputs: inputs{2: {send("one"), send("two")}},
		want:   "1 start B\n2 log B one; start A",
	}, {
		name: "one sent during delivery waits for the next frame, with its payload as it was", frames: 5, show: "log",
		root: node("B"),
		lua: `function B:ReceiveExecute(agent) agent:Send("ping", { hops = 1 }) end
			function B:ReceiveMessage(agent, name, payload)
				print(name .. payload.hops)
				local reply = { hops = payload.hops + 1 }
				if reply.hops <= 3 then agent:Send("pong", reply) end
				reply.hops = 99
			end`,
		want: "2 log B ping1\n3 log B pong2\n4 log B pong3",
	}, {
		name: "what the callback returns finishes nothing", frames: 3, root: node("B"),
		lua:    `function B:ReceiveExecute() end function B:ReceiveMessage() return true end`,
		inputs: inputs{2: {send("one")}},
		want:   "1 start B",
	}, {
		name: "a stop drops those undelivered", frames: 3, show: "log", lua: listens,
		root:   node("Sequence", services(node("S")), children(node("Busy"))),
		inputs: inputs{2: {send("lost"), stop, restart, send("kept")}},
		want:   "2 log S kept",
	}, {
		name: "a stopped agent does not save them up", frames: 5, show: "log", lua: listens,
		root:   node("Sequence", services(node("S")), children(node("Busy"))),
		inputs: inputs{2: {stop}, 3: {send("lost")}, 4: {restart}},
	}, {
		name: "one wakes a sleeping agent", frames: 2000, root: node("A"), show: "log", lua: listens,
		inputs: inputs{1999: {send("wake")}},
		want:   "1999 log A wake",
	}})
}
