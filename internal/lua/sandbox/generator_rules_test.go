package sandbox

// expressionRules are the templates for each kind of expression: number, string, condition, any
// value, multiple values, list of numbers, record, object and function.
var expressionRules = map[byte]struct{ simple, compound []string }{
	'n': {
		[]string{"1", "2", "3", "7", "10", "0.5", "0.1", "(-4)", "255", "1e3", "0x10", "2.75", "GN", "123456789"},
		[]string{
			"($n + $n)", "($n - $n)", "($n * $n)", "($n / tidy($n))", "($n / #$s)", "($n % $n)", "(- $n)", "($n + $n * $n)", "((math.floor(tidy($n)) % 9) ^ 3)",
			"($c and $n or $n)", "(#$s)", "(#$l)", "(#$o)", "($l[1] or $n)", "($r).x", "$o:get()", "($o($a))", "($f($n, $n))",
			"math.floor($n)", "math.max($n, $n)", "math.min($n, $n, $n)", "math.abs($n)", "math.fmod($n, $n)",
			"select('#', $m)", "('10' + $n)", "($n % '3')", "(tonumber($s) or $n)", "(($s):byte() or 1)", "(pass($n, $a))",
		},
	},
	's': {
		[]string{`""`, `"a"`, `"hello"`, `"b c"`, `"12"`, `"1e2"`, `"A\n"`, `[[x,y]]`},
		[]string{
			"($s .. $s)", "($s .. tidy($n) .. $s)", "(tidy($n) .. '')", "tostring(tidy($n) / 7)", "tostring($c)", "type($a)",
			"($c and $s or $s)", "($s):upper()", "($s):sub(2)", "($s):sub(-3, -2)", "string.rep($s, 2)", "($s):reverse()",
			"(($s):gsub('%a', '%0.'))", "(($s):match('%d+') or $s)", "('%5.2f|%d'):format(tidy($n), tidy($n))",
			"string.format('%g %s', tidy($n), tidy($n))", "table.concat({$s, tidy($n)}, $s)", "($s .. $o)", "tostring($o)",
			"(tidy($n) * 1e12 .. '')",
		},
	},
	'c': {
		[]string{"true", "false", "(not $a)", "($n < $n)"},
		[]string{
			"($n < $n)", "($n >= $n)", "($n == $n)", "($s <= $s)", "($s > $s)", "($a ~= $a)", "(not $c)", "(not ($a and $a))",
			"($c and $c)", "($c or $c)", "($c and $c or $c)", "($o < $o)", "($o <= $o)", "($o == $o)", "(not not ($a or $a))",
		},
	},
	'a': {
		[]string{"nil", "false", "true", "GA", "$n", "$s", "(...)"},
		[]string{
			"($a and $a)", "($a or $a)", "($a and $a or $a)", "($a or $a and $a)", "(($a or $a) and $a)", "($a and $c)",
			"($c or $a)", "$c", "$n", "$s", "($r).y", "($r)[ $s ]", "($m)", "(select(2, $a, $a, $m))",
			"setmetatable({}, {__index = $r}).y", "setmetatable({}, {__index = function(_, k) return k end})[ $s ]",
		},
	},
	'm': {
		[]string{"...", "pass()", "$a"},
		[]string{
			"...", "pass($a, $m)", "$f($n, $n, $m)", "unpack($l)", "$o($m)", "select(-1, $a, $m)", "($s):find('l', 1, true)",
			"unpack({$a, $m}, 1, 3)", "math.modf($n)", "pcall(pass, $m)",
		},
	},
	'l': {
		[]string{"({})", "({3, 1, 2})"},
		[]string{"({$n, $n})", "({$n, k = pass($a, $a), $n})", "({$n, unpack($l, 1, 0)})", "({pass($n, $n)})", "({[1] = $n})"},
	},
	'r': {[]string{"({x = 1})"}, []string{"({x = $n, y = $a})", "({['x'] = $n; z = $m})", "($c and $r or $r)"}},
	'o': {[]string{"new(1)", "new(5)"}, []string{"new($n)", "($o + $n)", "($n + $o)", "($o % $o)", "(- $o)", "$o:plus($n, $m)"}},
	'f': {simple: []string{"pass"}},
}

var localStatements = []string{
	"$N = $n", "$S = ($s):sub(1, 30)", "$A = $a", "$A = $a and $a", "$A = $a or $c", "$A = $m", "$O = $o", "$R = $r", "$L = $l",
	"$N, $N = $n, $n", "$A, $N, $A = $a, $n", "$A, $A, $A = $a, $m", "$N, $A = $n, $a, $m", "$A = $n < $n", "$A = not $a",
	"$N = $f($n, $n)", "$R = {x = $R.x, y = $A}",
}

var impureStatements = []string{
	"GN = $n", "GA = $a", "GA, GN = $a, $n", "$R.x = $n", "$R.y = $a", "$R.y, $A, $R.z = $a, $m", "$R.x, $R = $n, $r",
	"$R.y = $a and $a", "$O.v = $n", "table.insert($L, $n)", "table.insert($L, 1, $n)", "print(table.remove($L))",
	"print(table.remove($L, 1))", "do local t = $L t[#t + 1] = $n end", "do local t = $L t[#t] = nil end",
	"do local t = $L for i = 1, #t do t[i] = tidy(t[i]) end table.sort(t) end",
	"do local t = {tidy($n), tidy($n), 2} table.sort(t, function(a, b) return a > b end) print(unpack(t)) end",
	"setmetatable({}, {__newindex = $R}).z = $a", "rawset($R, 'y', $a)",
}

var blockStatements = []string{
	"if $c then $b end", "if $a then $b else $b end", "if $a and $c then $b elseif $a or $a then $b else $b end",
	"if not ($a or $c) then $b end", "do $b end",
}

// endings close a function that pcall runs.
var endings = []string{
	"return $m", "return $a, $m", "error($s)", "error($s, 0)", "error($s, 2)", "error($r)", "error()", "error(tidy($n))",
	"local function fail() error($s, 2) end\nfail()", "local function fail() error($s, 2) end\nreturn fail()",
	"assert($a, $s)", "return assert($a)", "return $A.x.y", "$A.x = 1", "$A()", "$A:m()", "return $A + 1", "return 2 % $A",
	"return - $A", "return #$A", "return $A .. {}", "return $A < $n", "return GA.x.y", "return $R.y.z.w", "return $R.none()",
	"return $L[9].x", "return $R.y * $R.z", "for _ = 1, $R do end", "return math.floor($R.y)",
	"local v = $a return v.x.y", "local v = $a v()", "local v, w = $n, $a return v % w", "local v = $r return 'a' .. v",
	"local v = $a v.x, v.y = 1, 2", "local v = $a return #v", "local v = $a v:m($a)", "local v = $a function v.f() end",
	"local v = $a function v:f() end", "do local v = $a end return missing.x", "$R[nil] = 1",
}
