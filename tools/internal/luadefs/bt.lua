---@meta

-- Definitions of btlua's script API for the Lua Language Server. Add this file to
-- "workspace.library" in .luarc.json. It is never run.

---@alias bt.Result "succeeded"|"failed"|"aborted"
---@alias bt.KeyType "bool"|"int"|"float"|"string"|"enum"|"vector"|"actor"|"object"|"class"|"tags"|"table"

---A point or a direction, in metres. It cannot be changed. `*` and `/` take a
---number, or work axis by axis; `==` compares exactly; `..` joins it to text.
---@class bt.Vector
---@field x number
---@field y number
---@field z number
---@operator add(bt.Vector): bt.Vector
---@operator sub(bt.Vector): bt.Vector
---@operator mul(bt.Vector|number): bt.Vector
---@operator div(bt.Vector|number): bt.Vector
---@operator concat(string|number|bt.Vector): string
---@operator unm: bt.Vector
local Vector = {}

---@return number
function Vector:Length() end

---@param other bt.Vector
---@return number
function Vector:Distance(other) end

---@param other bt.Vector
---@return number
function Vector:Dot(other) end

---The same direction with a length of 1. The zero vector gives itself.
---@return bt.Vector
function Vector:Normalized() end

---Something in the world. Any field not listed here is one of its props, or a field
---that the game has exposed. Once it is destroyed, the fields below are nil but for `name`.
---@class bt.Actor
---@field name string
---@field class string
---@field position bt.Vector It cannot be set; use `Teleport` or `agent:MoveTo`.
---@field forward bt.Vector The direction that it faces.
---@field speed number Metres a second. It can be set.
---@field radius number
---@field tags string[] Sorted and read-only; use `AddTag` and `RemoveTag`.
---@field agent bt.Agent The agent that controls it; nil if none does.
---@field [string] any
local Actor = {}

---Whether it is still in the world.
---@return boolean
function Actor:IsValid() end

---Having "a.b" counts as having "a".
---@param tag string
---@return boolean
function Actor:HasTag(tag) end

---@param tag string
function Actor:AddTag(tag) end

---@param tag string
function Actor:RemoveTag(tag) end

---Whether it is of the class, or of one derived from it.
---@param class string
---@return boolean
function Actor:IsA(class) end

---@param place bt.Place
function Actor:Teleport(place) end

---Takes it out of the world, removes its agent and unsets every key that holds it.
function Actor:Destroy() end

---@alias bt.Place bt.Vector|bt.Actor|number[]

---The fields of an actor in a scene file.
---@class bt.SpawnOptions
---@field at bt.Place
---@field name? string
---@field class? string
---@field facing? number Degrees from +x towards +y.
---@field speed? number
---@field radius? number
---@field tags? string[]
---@field props? table<string, any>
---@field tree? string Gives the actor an agent.
---@field blackboard? table<string, any> First values for that agent's keys.
---@field count? integer More than one are spread over the free ground nearby.

---The world that the agents are in. It works only in callbacks, and only on a host that
---has one. A game may expose more fields and methods.
---@class bt.World
---@field [string] any
world = {}

---@param name string
---@return bt.Actor?
function world:Find(name) end

---The actors within some metres of a place, nearest first.
---@param place bt.Place
---@param radius number
---@return bt.Actor[]
function world:Near(place, radius) end

---Runs a mod's query at once, for the agent whose callback this is.
---@param name string A file in `queries/`, or `mod:name`.
---@param with? table<string, any> Values for the query's parameters.
---@return (bt.Vector|bt.Actor)[] items All that pass, best first.
function world:Query(name, with) end

---Whether nothing blocks the line between two places. Range and facing do not count.
---@param from bt.Place
---@param to bt.Place
---@return boolean
function world:CanSee(from, to) end

---The metres along a shortest path, or nil if there is none.
---@param from bt.Place
---@param to bt.Place
---@return number?
function world:PathLength(from, to) end

---Makes a noise for `Hearing`. An actor does not hear one of which it is the place.
---@param place bt.Place
---@param loudness? number The part of a listener's range over which it carries; 1 if left out.
function world:MakeNoise(place, loudness) end

---Adds an actor and returns it. With a `count` above 1 it returns a list of them.
---@param options bt.SpawnOptions
---@return bt.Actor|bt.Actor[]
function world:Spawn(options) end

---@class bt.MoveOptions
---@field radius? number How near is near enough; 0.05 if left out.
---@field overlap? boolean Adds the radii of the pawn and of a target actor; true if left out.
---@field partial_path? boolean Goes as near as it can to a target that cannot be reached; true if left out.
---@field track? boolean Follows an actor that moves; true if left out.
---@field straight? boolean Walks in a straight line, without finding a path.

---An agent's keys. `pairs(agent.bb)` goes through them, and `btlua types` declares those of the mods.
---@class bt.Blackboard
---@field [string] any

---One runner of a tree.
---@class bt.Agent
---@field id integer Counts from 1, and is never used again.
---@field bb bt.Blackboard The blackboard. An undeclared key or a value of the wrong type is an error.
---@field pawn bt.Actor The actor that the agent controls; nil without a world.
local Agent = {}

---Switches observers and services off and aborts the running tasks. The blackboard is kept.
function Agent:Stop() end

---Sends a running agent back to its root, and starts a stopped one again.
function Agent:Restart() end

---Stops the agent and starts a tree, unless it is running that tree already.
---@param tree string
---@param options? { once?: boolean } With `once`, the tree runs a single time in place of looping.
function Agent:Run(tree, options) end

---Halts searches, the ticks of tasks and the notifications of keys, and the pawn stands. Services and observers still tick.
function Agent:Pause() end

---Ends a pause.
function Agent:Resume() end

---Stops the agent for good, without waiting for latent aborts.
function Agent:Remove() end

---Sets the tree of every RunBehaviorDynamic with that tag.
---@param tag string
---@param tree? string Nil goes back to each node's default.
function Agent:SetDynamicSubtree(tag, tree) end

---Queues a message for the agent's live services and running tasks, which get it as its next frame begins.
---@param name string
---@param payload? any
function Agent:Send(name, payload) end

---Keeps the pawn turned towards a place, until the focus is cleared or the agent is removed. It
---overrides DefaultFocus and the way that the pawn walks, and gives way to RotateToFaceBBEntry.
---@param place bt.Place? Nil, or an actor that is gone, clears the focus.
function Agent:SetFocus(place) end

---Undoes `SetFocus`.
function Agent:ClearFocus() end

---Walks the pawn to a place, and waits as `bt.wait` does. It works only in a task of this agent.
---@param target? bt.Place The move fails if it is nil, or an actor that is gone.
---@param options? bt.MoveOptions
---@return boolean arrived
function Agent:MoveTo(target, options) end

---A class of nodes, and `self` in its callbacks. `self` belongs to one node of one
---agent: parameters read through it, and what is stored on it stays there.
---
---Each `Receive...` callback and `PerformConditionCheck` has an `...AI` twin with
---the pawn as a second argument, which is chosen when the agent has a pawn.
---@class bt.Node
---@field [string] any
---@field super self The class that this one extends: `Class.super.ReceiveExecute(self, agent)`.
---@field InitializeMemory? fun(self: self, agent: bt.Agent) Called once, before the node's first callback.
---@field CleanupMemory? fun(self: self, agent: bt.Agent) Called once, when the agent is removed.
---@field MigrateMemory? fun(self: self, agent: bt.Agent, from: string) Called after a restore or a reload that changed the mod's version.
local Node = {}

---Puts off `ReceiveTick` until the time has passed. Its `dt` is then the whole gap.
---@param seconds number
function Node:SetNextTickTime(seconds) end

---@class bt.Task: bt.Node
---@field ReceiveExecute? fun(self: self, agent: bt.Agent): boolean? True or false finishes the task; nothing leaves it running.
---@field ReceiveTick? fun(self: self, agent: bt.Agent, dt: number): boolean? Called every frame; may finish the task too.
---@field ReceiveAbort? fun(self: self, agent: bt.Agent): boolean? The abort lasts until this returns true, or `FinishAbort`.
---@field ReceiveFinished? fun(self: self, agent: bt.Agent, result: bt.Result) Called however the task ended.
---@field ReceiveMessage? fun(self: self, agent: bt.Agent, name: string, payload: any)
---@field ReceiveExecuteAI? fun(self: self, agent: bt.Agent, pawn: bt.Actor): boolean?
---@field ReceiveTickAI? fun(self: self, agent: bt.Agent, pawn: bt.Actor, dt: number): boolean?
---@field ReceiveAbortAI? fun(self: self, agent: bt.Agent, pawn: bt.Actor): boolean?
---@field ReceiveFinishedAI? fun(self: self, agent: bt.Agent, pawn: bt.Actor, result: bt.Result)
---@field ReceiveMessageAI? fun(self: self, agent: bt.Agent, pawn: bt.Actor, name: string, payload: any)
local Task = {}

---Ends a running task. It is ignored at any other time.
---@param ok boolean
function Task:FinishExecute(ok) end

---Ends the task's abort. It is ignored at any other time.
function Task:FinishAbort() end

---Whether the task is running, and not aborting.
---@return boolean
function Task:IsTaskExecuting() end

---@return boolean
function Task:IsTaskAborting() end

---@class bt.Decorator: bt.Node
---@field CheckOnlyOnBlackboardChange? boolean Check only when a key that a parameter names changes, not every frame.
---@field PerformConditionCheck? fun(self: self, agent: bt.Agent): any Whether the branch may run. Without it, it may.
---@field CalculateScore? fun(self: self, agent: bt.Agent): number Rates the branch, for a composite that asks.
---@field ReceiveExecutionStart? fun(self: self, agent: bt.Agent) The branch is entered.
---@field ReceiveExecutionFinish? fun(self: self, agent: bt.Agent, result: bt.Result) The branch is left.
---@field ReceiveObserverActivated? fun(self: self, agent: bt.Agent)
---@field ReceiveObserverDeactivated? fun(self: self, agent: bt.Agent)
---@field ReceiveTick? fun(self: self, agent: bt.Agent, dt: number) Called every frame while it observes.
---@field PerformConditionCheckAI? fun(self: self, agent: bt.Agent, pawn: bt.Actor): any
---@field ReceiveExecutionStartAI? fun(self: self, agent: bt.Agent, pawn: bt.Actor)
---@field ReceiveExecutionFinishAI? fun(self: self, agent: bt.Agent, pawn: bt.Actor, result: bt.Result)
---@field ReceiveObserverActivatedAI? fun(self: self, agent: bt.Agent, pawn: bt.Actor)
---@field ReceiveObserverDeactivatedAI? fun(self: self, agent: bt.Agent, pawn: bt.Actor)
---@field ReceiveTickAI? fun(self: self, agent: bt.Agent, pawn: bt.Actor, dt: number)
local Decorator = {}

---Gives up the branch if it is running, and otherwise claims it. The decorator must be observing.
function Decorator:RequestExecution() end

---Whether the branch holds the current task.
---@return boolean
function Decorator:IsDecoratorExecutionActive() end

---@return boolean
function Decorator:IsDecoratorObserverActive() end

---@class bt.Service: bt.Node
---@field ReceiveActivation? fun(self: self, agent: bt.Agent)
---@field ReceiveDeactivation? fun(self: self, agent: bt.Agent)
---@field ReceiveSearchStart? fun(self: self, agent: bt.Agent) A search enters the service's composite.
---@field ReceiveTick? fun(self: self, agent: bt.Agent, dt: number) Called every interval while the service is on.
---@field ReceiveMessage? fun(self: self, agent: bt.Agent, name: string, payload: any)
---@field ReceiveActivationAI? fun(self: self, agent: bt.Agent, pawn: bt.Actor)
---@field ReceiveDeactivationAI? fun(self: self, agent: bt.Agent, pawn: bt.Actor)
---@field ReceiveSearchStartAI? fun(self: self, agent: bt.Agent, pawn: bt.Actor)
---@field ReceiveTickAI? fun(self: self, agent: bt.Agent, pawn: bt.Actor, dt: number)
---@field ReceiveMessageAI? fun(self: self, agent: bt.Agent, pawn: bt.Actor, name: string, payload: any)
local Service = {}

---@return boolean
function Service:IsServiceActive() end

---The first step of a query. Parameters read through `self`, which keeps no state.
---@class bt.Generator
---@field [string] any
---@field super self The class that this one extends.
---@field ProvideItems? fun(self: self, agent: bt.Agent): bt.Place[]? Required. The items for the tests to judge.

---A test of a query's items. Parameters read through `self`, which keeps no state.
---@class bt.QueryTest
---@field [string] any
---@field super self The class that this one extends.
---@field TestItem? fun(self: self, agent: bt.Agent, item: bt.Place): number|boolean|nil Required. Nil drops the item.

---What `bt.float` and its like return.
---@class bt.Declaration

---Parameters by name: each a declaration or, for short, its default.
---@alias bt.Parameters table<string, bt.Declaration|number|string|boolean|bt.Vector>

---@class bt.ClassOptions
---@field doc? string What nodes of the class do.
---@field extends? string A class of the same kind, as "Name" or "mod:Name", whose parameters and methods this one inherits.

---@class bt.Options
---@field doc? string What the parameter is for.
---@field optional? boolean Lets a tree leave out a parameter that has no default. It then reads nil.

---@class bt.NumberOptions: bt.Options
---@field min? number The least literal that a tree may give.
---@field max? number The greatest literal that a tree may give.

---@class bt
---@field shared table State that all of the mod's nodes and agents share.
---@field mods table<string, string?> The version of each loaded mod by its name, or "" if it has none. It is read-only.
bt = {}

---Defines a class of tasks. Call it at the top of a file in nodes/.
---@param name string
---@param parameters? bt.Parameters
---@param options? bt.ClassOptions
---@return bt.Task
function bt.task(name, parameters, options) end

---Defines a class of decorators. Call it at the top of a file in nodes/.
---@param name string
---@param parameters? bt.Parameters
---@param options? bt.ClassOptions
---@return bt.Decorator
function bt.decorator(name, parameters, options) end

---Defines a class of services. Call it at the top of a file in nodes/.
---@param name string
---@param parameters? bt.Parameters
---@param options? bt.ClassOptions
---@return bt.Service
function bt.service(name, parameters, options) end

---Defines a generator for queries. Call it at the top of a file in nodes/.
---@param name string
---@param parameters? bt.Parameters
---@param options? bt.ClassOptions
---@return bt.Generator
function bt.generator(name, parameters, options) end

---Defines a test for queries. Call it at the top of a file in nodes/.
---@param name string
---@param parameters? bt.Parameters
---@param options? bt.ClassOptions
---@return bt.QueryTest
function bt.query_test(name, parameters, options) end

---Changes a callback of a class, for every tree and subclass. The wrapper gets the callback
---as it was, and then that callback's arguments. Call it at the top of a file in nodes/.
---@param class string "Name" or "mod:Name".
---@param callback string Such as "ReceiveExecute".
---@param wrapper fun(inner: function, self: any, agent: bt.Agent, ...: any): any
function bt.wrap(class, callback, wrapper) end

---Adds a handler of an event. It may change the payload, and cannot wait. Call it while a file loads.
---@param name string|"start"|"agent_added"|"agent_removed"|"migrate"
---@param handler fun(payload: any)
function bt.on(name, handler) end

---Calls the handlers of an event at once. All get one copy of the payload.
---@param name string
---@param payload? any An empty table if left out.
---@return any payload As the handlers left it.
function bt.raise(name, payload) end

---All agents, by id.
---@return bt.Agent[]
function bt.agents() end

---The read-only table of a file in data/, with its patches.
---@param name string Its path below data/ without ".toml", with "mod:" before it if need be.
---@return table<string, any>
function bt.data(name) end

---Declares a parameter that is true or false.
---@param default? boolean
---@param options? bt.Options
---@return bt.Declaration
function bt.bool(default, options) end

---Declares a parameter that is a whole number.
---@param default? integer
---@param options? bt.NumberOptions
---@return bt.Declaration
function bt.int(default, options) end

---Declares a parameter that is a number.
---@param default? number
---@param options? bt.NumberOptions
---@return bt.Declaration
function bt.float(default, options) end

---Declares a parameter that is text.
---@param default? string
---@param options? bt.Options
---@return bt.Declaration
function bt.string(default, options) end

---Declares a parameter that is a vector.
---@param default? bt.Vector|number[]
---@param options? bt.Options
---@return bt.Declaration
function bt.vector(default, options) end

---Declares a parameter that is an actor, which a tree gives as "$key".
---@param default? nil
---@param options? bt.Options
---@return bt.Declaration
function bt.actor(default, options) end

---Declares a parameter that is plain data. It is read-only.
---@param default? table
---@param options? bt.Options
---@return bt.Declaration
function bt.table(default, options) end

---Declares a parameter that is one of a list of names.
---@param values string[]
---@param default? string
---@param options? bt.Options
---@return bt.Declaration
function bt.enum(values, default, options) end

---Declares a parameter that names a key. It reads as that name: `agent.bb[self.into] = x`.
---@param type? bt.KeyType Nil takes a key of any type.
---@param options? bt.Options
---@return bt.Declaration
function bt.key(type, options) end

---@param x number
---@param y number
---@param z? number 0 if left out.
---@return bt.Vector
function bt.vec(x, y, z) end

---Suspends the callback for some simulated seconds. If its task is aborted or its
---service goes off meanwhile, the code after it never runs.
---
---A task may wait in `ReceiveExecute`, `ReceiveTick`, `ReceiveAbort` and `ReceiveMessage`,
---and a service in `ReceiveActivation`, `ReceiveTick` and `ReceiveMessage`.
---@param seconds number
function bt.wait(seconds) end

---Suspends the callback, as `bt.wait` does, until the agent gets a message with one of
---the names. It returns nothing if `seconds` pass first.
---@param names string|string[]
---@param seconds? number
---@return string? name
---@return any payload
function bt.wait_message(names, seconds) end

---A copy of a table, and of the tables in it, that can be changed. It has no metatable.
---@generic T: table
---@param original T
---@return T
function bt.copy(original) end

---A value as text, with tables by their content.
---@param value any
---@return string
function bt.inspect(value) end

---The simulated seconds.
---@return number
function bt.time() end

---The number of the frame, which is 1 in the first.
---@return integer
function bt.frame() end
