---@meta

-- The words of scripted tests, which exist only in tests/**/*_test.lua.

---Groups tests.
---@param name string
---@param body fun()
function describe(name, body) end

---Defines one test. Without a body it is pending.
---@param name string
---@param body? fun()
function it(name, body) end

---Notes a test that is yet to be written, or ends the running one as such.
---@param name string
---@param body? fun()
function pending(name, body) end

---Runs before each test of the group.
---@param body fun()
function before_each(body) end

---Runs after each test of the group, even one that fails.
---@param body fun()
function after_each(body) end

---Runs once, before the group's first test or inner describe.
---@param body fun()
function setup(body) end

---Runs once, after the group's last test.
---@param body fun()
function teardown(body) end

---Runs when the running test ends.
---@param body fun()
function finally(body) end

---A kind of event, an agent, fields that must be equal, or a test of each event.
---@alias bt.EventFilter string|bt.Agent|table<string, any>|fun(event: bt.Event): any

---@alias bt.StubResult boolean|"succeeded"|"failed"|"running"

---@alias bt.Stub bt.StubResult|{ result?: bt.StubResult, seconds?: number, score?: number }

---@alias bt.AssertOne fun(value: any, message?: string)
---@alias bt.AssertTwo fun(expected: any, got: any, message?: string)
---@alias bt.AssertNear fun(expected: number|bt.Vector, got: number|bt.Vector, tolerance: number, message?: string)

---Modifiers and assertions may be joined by dots or by underscores.
---@class bt.Assert
---@field [string] any
---@field is bt.Assert
---@field are bt.Assert
---@field has bt.Assert
---@field does bt.Assert
---@field is_not bt.Assert
---@field are_not bt.Assert
---@field has_no bt.Assert
---@field does_not bt.Assert
---@field same bt.AssertTwo Compares tables by their content.
---@field equal bt.AssertTwo
---@field is_true bt.AssertOne
---@field is_false bt.AssertOne
---@field is_nil bt.AssertOne
---@field is_not_nil bt.AssertOne
---@field truthy bt.AssertOne
---@field falsy bt.AssertOne
---@field is_truthy bt.AssertOne
---@field is_falsy bt.AssertOne
---@field near bt.AssertNear
---@field is_near bt.AssertNear
---@field matches fun(pattern: string, text: string, init?: integer, plain?: boolean)
---@field has_error fun(body: fun(), text?: any) The body, or a script meanwhile, raises an error with the text.
---@field spy fun(spy: bt.Spy|function, message?: string): bt.AssertSpy
---@field running fun(agent: bt.Agent, node: string, message?: string) The node is running, or one below it.
---@field ran fun(agent: bt.Agent, node: string, result?: "succeeded"|"failed"|"aborted", message?: string)
---@field aborted fun(agent: bt.Agent, node: string, by?: string, message?: string) by is a node or a key.
---@field ran_in_order fun(agent: bt.Agent, nodes: string[], message?: string) Others may run in between.
---@field snapshot fun(of: bt.Sim|bt.Agent, filter?: bt.EventFilter) The trace is as --update stored it.
---@overload fun(value: any, message?: any): any
assert = {}

---Modifiers and assertions may be joined by dots or by underscores.
---@class bt.AssertSpy
---@field [string] any
---@field was bt.AssertSpy
---@field was_not bt.AssertSpy
---@field called fun(times?: integer) At least once, or exactly so often.
---@field not_called fun(times?: integer)
---@field called_at_least fun(times: integer)
---@field called_at_most fun(times: integer)
---@field called_more_than fun(times: integer)
---@field called_less_than fun(times: integer)
---@field called_with fun(...: any) Some call had these arguments.
---@field returned_with fun(...: any) Some call had these results.

---The arguments or results of one call. Both lists have their length in n.
---@class bt.SpiedValues
---@field vals table Tables are copies, as they were then.
---@field refs table

---Calls a function, and keeps its arguments and results.
---@class bt.Spy
---@field calls bt.SpiedValues[]
---@field returnvals bt.SpiedValues[]
---@field clear fun(self: bt.Spy): bt.Spy Forgets the calls so far.
---@field revert fun(self: bt.Spy): function Puts the function back, and returns it.
---@overload fun(...: any): ...

spy = {}

---@param callback? function One that does nothing if left out.
---@return bt.Spy
function spy.new(callback) end

---Puts a spy in the place of a table's function, until the test ends.
---@param owner table
---@param key any
---@return bt.Spy
function spy.on(owner, key) end

---@param value any
---@return boolean
function spy.is_spy(value) end

---Stands for values in called_with: match._ for any, and such as match.is_string() for some.
---@type table<string, any>
match = {}

---An event of the trace.
---@class bt.Event
---@field frame integer
---@field time number
---@field agent integer
---@field event string
---@field mod? string
---@field tree? string
---@field node? string
---@field type? string
---@field name? string
---@field result? string
---@field cause? string
---@field by? string
---@field key? string
---@field text? string
---@field code? string
---@field value? any
---@field writer? integer
---@field ok? boolean

---A host in simulated time.
---@class bt.Sim
---@field [string] any
---@field world bt.World
---@field shared table What the mod's nodes call bt.shared.
local Sim = {}

---Adds an agent, which starts in the next frame.
---@param tree string
---@param keys? table<string, any> First values of the agent's keys.
---@param options? { once?: boolean, pawn?: bt.Actor|string }
---@return bt.Agent
function Sim:spawn(tree, keys, options) end

---@param name string|integer An actor's name, or an agent's id.
---@return bt.Agent
function Sim:agent(name) end

---The simulation's own copy of a library, which its nodes use.
---@param name string
---@return any
function Sim:require(name) end

---What a mod's nodes call bt.shared.
---@param mod string
---@return table
function Sim:shared_of(mod) end

---Raises an event as the game would.
---@param name string
---@param payload? any
---@return any payload A copy, as the handlers left it.
function Sim:raise(name, payload) end

---Tells whether assert.running would hold.
---@param agent bt.Agent
---@param node string
---@return boolean
function Sim:running(agent, node) end

---Replaces the tasks, decorators or services with a name, a type or a path.
---@param name string
---@param how? bt.Stub|fun(agent: bt.Agent, params: table<string, any>): any
function Sim:stub(name, how) end

---@param frames? integer 1 if left out.
function Sim:step(frames) end

---@param seconds number
function Sim:wait(seconds) end

---Runs frames until the condition holds, and fails if it does not in time.
---@param condition fun(): any
---@param seconds? number 60 if left out.
---@return number seconds How long it took.
function Sim:wait_until(condition, seconds) end

---What nodes have printed or logged.
---@param agent? bt.Agent All agents if left out.
---@return string[]
function Sim:logs(agent) end

---@param filter? bt.EventFilter
---@return bt.Event[]
function Sim:events(filter) end

---Lets scripts' errors with this text pass. The test fails if none comes.
---@param text? string
function Sim:expect_error(text) end

---The whole state of a simulation, with its stubs.
---@class bt.Save

---Saves the simulation, for bt.sim({ restore = ... }).
---@return bt.Save
function Sim:save() end

---Texts by path, such as "trees/guard.toml" or "colony:data/tuning.toml". false deletes a file.
---@alias bt.Files table<string, string|false>

---Replaces, adds or deletes files, for this simulation alone, and reloads.
---@param files? bt.Files
---@return boolean ok
---@return string? faults One a line, if nothing was reloaded.
function Sim:reload(files) end

---@param options? { hz?: integer, seed?: integer, scene?: string, budget?: number, restore?: bt.Save, files?: bt.Files }
---@return bt.Sim
function bt.sim(options) end
