-- Runs a wrapped callback. It is Lua so that a call which waits within it is nothing but Lua
-- frames, and can be saved. An edit here makes such calls in older saves start afresh.
-- sandbox.CompileBuiltin and wrap.go give the globals.

---@class Chain
---@field [integer] { name: string, fn: function, ai: boolean } the wraps, outermost first
---@field plain function? the callback itself
---@field ai function? its twin that takes the pawn
---@field default boolean? what a callback that the class lacks amounts to
---@field needs_pawn boolean? whether even the plain callback must ask for the pawn
---@field wants table<string, true>? the types that a result may have, if not all
---@field is_condition boolean?
---@field finishes boolean? whether a result ends a task
---@field mark string

local function pass(...) return ... end

local function marked(_, fn, ...) return pass(fn(...)) end

---@param chain Chain
---@param ai boolean whether it was the twin that was called
local function original(chain, ai, pawn, self, agent, ...)
  if chain.ai and pawn and (ai or not chain.plain) then return marked(chain.mark, chain.ai, self, agent, pawn, ...) end
  if chain.plain then return marked(chain.mark, chain.plain, self, agent, ...) end
  return chain.default
end

local run

-- A call is one run of one wrap. Until inner has been called, it has not begun.

local function returned(call, back, ...)
  call.result, call.failed = (...), false
  pay(back)
  return ...
end

local function descend(call, back, pawn, ...)
  if not call.begun then pay(call.outer) end -- a wrap pays for repeats itself
  call.begun = true
  return returned(call, back, run(call.chain, call.next, call.ai, pawn, ...))
end

local function checked(call, ok, ...)
  if ok then return ... end
  call.failed, call.problem = true, (...)
  rethrow((...))
end

local function leave(call, ...)
  pay(call.outer)
  return { n = select("#", ...), ... }
end

local function below(call, pawn, own, by, ...)
  if not own or call.has_agent and not by then misuse() end
  local back = payer()
  return checked(call, guard(back, descend, call, back, pawn, own, by, ...))
end

local function attempt(call, wrap, pawn, self, agent, ...)
  call.has_agent = agent ~= nil
  enter(wrap.name)
  if wrap.ai then
    local function inner(own, by, given, ...) return pass(below(call, given or pawn, own, by, ...)) end
    return leave(call, wrap.fn(inner, self, agent, pawn, ...))
  end
  local function inner(...) return pass(below(call, pawn, ...)) end
  return leave(call, wrap.fn(inner, self, agent, ...))
end

function run(chain, i, ai, pawn, ...)
  local wrap = chain[i]
  if not wrap then return original(chain, ai, pawn, ...) end
  if wrap.ai and not pawn or not wrap.fn then return run(chain, i + 1, ai, pawn, ...) end
  if barred(wrap.name) then
    skipped()
    return run(chain, i + 1, ai, pawn, ...)
  end
  local call = { chain = chain, next = i + 1, ai = ai, outer = payer() }
  local ok, results = guard(call.outer, attempt, call, wrap, pawn, ...)
  if not ok then
    if not (call.failed and rawequal(results, call.problem)) then blame(wrap.name) end
  elseif not chain.wants or call.begun and results[1] == call.result or chain.wants[type(results[1])] then
    if chain.is_condition and not (call.begun and (not results[1]) == (not call.result)) then changed(wrap.name) end
    if chain.finishes and results[1] == nil and call.result ~= nil then dropped(wrap.name) end
    return unpack(results, 1, results.n)
  else
    wrong_result(wrap.name, results[1])
  end
  if call.failed then rethrow(call.problem) end
  if call.begun then return call.result end
  return run(chain, i + 1, ai, pawn, ...)
end

--- Returns the two functions that take the places of a callback and its twin.
---@param key string
function entries(key)
  -- One twin that calls the other is not wrapped a second time.
  local function plain(self, agent, ...)
    local chain = chain_of(key)
    if chain.plain and chain.ai and within(chain.mark) then return chain.plain(self, agent, ...) end
    return pass(run(chain, 1, false, chain.needs_pawn and agent and agent.pawn, self, agent, ...))
  end
  local function ai(self, agent, pawn, ...)
    local chain = chain_of(key)
    if chain.plain and chain.ai and within(chain.mark) then return chain.ai(self, agent, pawn, ...) end
    return pass(run(chain, 1, true, pawn, self, agent, ...))
  end
  return { plain, ai }
end
