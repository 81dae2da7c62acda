---@meta

-- The words of scripted tests, which exist only in tests/**/*_test.lua.

---Groups tests.
---@param name string
---@param body fun()
function describe(name, body) end

---Defines one test.
---@param name string
---@param body fun()
function it(name, body) end

---@class bt.Assert
---@field [string] any
---@field running fun(agent: bt.Agent, node: string) The node is running, or one below it.
---@overload fun(value: any, message?: any): any
assert = {}

---A host in simulated time.
---@class bt.Sim
---@field [string] any
local Sim = {}

---@param tree string
---@param keys? table<string, any> First values of the agent's keys.
---@return bt.Agent
function Sim:spawn(tree, keys) end

---@param frames? integer 1 if left out.
function Sim:step(frames) end

---@param seconds number
function Sim:wait(seconds) end

---What has been printed or logged.
---@return string[]
function Sim:logs() end

---@param options? { hz?: integer, seed?: integer, scene?: string, restore?: any }
---@return bt.Sim
function bt.sim(options) end
