// Package modfiles finds mods, reads their files into memory, and parses the TOML
// ones. Nothing later touches the file system, so what is not read here is out of a
// script's reach. It checks the form of a file; what the names in it mean is checked
// when the trees and queries are compiled.
//
// Its files are named by subject:
//
//	mod*         a mod's folder or zip: finding it and reading it
//	manifest*    mod.toml, versions, and the order in which mods load
//	definitions  the TOML files of all mods, and the documents among them
//	tree*        a tree file, and putting an ast.Tree together from it and other files
//	blackboard   a file of keys
//	lineage      ordering trees that extend and blackboards with parents
//	patch*       a patch file, applying it to a tree or a document, and blaming it
//	tree_trace   where each node of a patched tree is written
//	query        a query file, read into a query.Def
//	scene        a scene file, and the arena that it sets up
package modfiles
