// Package modfiles finds mods, reads their files into memory, and parses the TOML
// ones. Nothing later touches the file system, so what is not read here is out of a
// script's reach. It checks the form of a file; what the names in it mean is checked
// when the trees and queries are compiled.
//
// Its files are named by subject:
//
//	mod*       a mod's folder: finding it and reading it
//	manifest*  mod.toml, and the order in which mods load
//	tree*      a tree file, read into an ast.Tree
//	patch*     a patch file, and applying it to another mod's tree
//	query      a query file, read into a query.Def
//	scene      a scene file, and the arena that it sets up
package modfiles
