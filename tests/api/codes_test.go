package api_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func sourceFiles(t *testing.T) (files []*ast.File) {
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && slices.Contains([]string{"tests", "node_modules", "examples"}, entry.Name()) {
			return filepath.SkipDir
		}
		if strings.HasSuffix(path, ".go") && !strings.HasSuffix(path, "_test.go") {
			files = append(files, must(parser.ParseFile(positions, path, nil, 0)))
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

var quotedCode = regexp.MustCompile(`^"([a-z]+(-[a-z]+)*)"$`)

// faultCodes finds the literals that are given to a parameter or a field called code.
func faultCodes(t *testing.T) []string {
	files, places := sourceFiles(t), map[string][]int{}
	codes := map[string]bool{}
	note := func(e ast.Expr) {
		if call, isCall := e.(*ast.CallExpr); isCall && lastName(call.Fun) == "Or" {
			e = call.Args[len(call.Args)-1]
		}
		if literal, ok := e.(*ast.BasicLit); ok && literal.Kind == token.STRING && quotedCode.MatchString(literal.Value) {
			codes[strings.Trim(literal.Value, `"`)] = true
		}
	}
	noteParameters := func(name string, f *ast.FuncType) {
		index := 0
		for _, field := range f.Params.List {
			for _, parameter := range field.Names {
				if index++; parameter.Name == "code" {
					places[name] = append(places[name], index-1)
				}
			}
		}
	}
	for pass := range 2 {
		for _, file := range files {
			for n := range ast.Preorder(file) {
				switch n := n.(type) {
				case *ast.FuncDecl:
					noteParameters(n.Name.Name, n.Type)
				case *ast.CallExpr:
					for _, index := range places[lastName(n.Fun)] {
						if pass == 1 && index < len(n.Args) && !strings.HasPrefix(qualifier(n.Fun), "errors") {
							note(n.Args[index])
						}
					}
				case *ast.KeyValueExpr:
					if strings.EqualFold(lastName(n.Key), "code") {
						note(n.Value)
					}
				case *ast.AssignStmt:
					for i := 0; i < len(n.Lhs) && len(n.Lhs) == len(n.Rhs); i++ {
						if f, isFunc := n.Rhs[i].(*ast.FuncLit); isFunc {
							noteParameters(lastName(n.Lhs[i]), f.Type)
						} else if strings.EqualFold(lastName(n.Lhs[i]), "code") {
							note(n.Rhs[i])
						}
					}
				}
			}
		}
	}
	return slices.Sorted(maps.Keys(codes))
}

func lastName(e ast.Expr) string {
	switch e := e.(type) {
	case *ast.Ident:
		return e.Name
	case *ast.SelectorExpr:
		return e.Sel.Name
	}
	return ""
}

func qualifier(e ast.Expr) string {
	if selector, ok := e.(*ast.SelectorExpr); ok {
		return lastName(selector.X)
	}
	return ""
}

func TestTheManualListsEveryCode(t *testing.T) {
	var listed []string
	for _, row := range regexp.MustCompile("(?m)^\\| `([a-z-]+)` \\|").FindAllSubmatch(must(os.ReadFile(root+"docs/codes.md")), -1) {
		listed = append(listed, string(row[1]))
	}
	if missing := without(faultCodes(t), listed); len(missing) > 0 {
		t.Errorf("docs/codes.md lacks %v", missing)
	}
}
