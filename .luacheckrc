std = "lua51"
max_line_length = 120

read_globals = {
  bt = { other_fields = true, fields = { shared = { other_fields = true, read_only = false } } },
  "world",
}

-- The sandbox leaves these out.
not_globals = { "coroutine", "debug", "dofile", "io", "loadfile", "os", "package" }

-- A callback's arguments are fixed, whether or not it needs them all.
unused_args = false

files["**/tests/**/*.lua"] = { std = "+busted" }
files["examples/server"] = { read_globals = { "game" } } -- the server's module
exclude_files = { "examples/server/uploads/broken" } -- broken on purpose
