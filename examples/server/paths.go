package main

import (
	"context"
	"errors"

	"github.com/btlua/btlua"
)

// Point is the game's own vector. Scripts see it as one of theirs.
type Point struct{ X, Y float64 }

// town is the map of every room, with Y counting rows. It never changes, so any goroutine may read it.
var town = []string{
	"...#....",
	"...#.##.",
	"...#..#.",
	"......#.",
}

var depot = Point{X: 7, Y: 3}

func walkable(p Point) bool {
	return p.Y >= 0 && p.Y < float64(len(town)) && p.X >= 0 && p.X < float64(len(town[0])) &&
		town[int(p.Y)][int(p.X)] == '.'
}

type pathRequest struct {
	call     *btlua.Call
	from, to Point
	done     func()
}

// servePaths answers the requests of all rooms. It touches no room and no host, only the call.
func servePaths(requests <-chan pathRequest) {
	for r := range requests {
		r.call.Return(shortestPath(r.call.Context(), r.from, r.to))
		r.done()
	}
}

// shortestPath searches breadth first from the goal, and gives up once nobody waits for the answer.
func shortestPath(ctx context.Context, from, to Point) ([]Point, error) {
	next := map[Point]Point{to: to}
	for queue := []Point{to}; len(queue) > 0 && ctx.Err() == nil; queue = queue[1:] {
		at := queue[0]
		if !walkable(at) {
			continue
		}
		if at == from {
			path := []Point{}
			for ; at != to; at = next[at] {
				path = append(path, next[at])
			}
			return path, nil
		}
		for _, p := range []Point{{at.X + 1, at.Y}, {at.X - 1, at.Y}, {at.X, at.Y + 1}, {at.X, at.Y - 1}} {
			if _, seen := next[p]; !seen {
				next[p], queue = at, append(queue, p)
			}
		}
	}
	return nil, errors.New("no path")
}
