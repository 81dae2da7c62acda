package studio

import "net/http"

// runView is the part of clockView that tells how the run as a whole stands.
type runView struct{}

// groupsView is the part of stateView that tells what an agent has to do with others.
type groupsView struct{}

// addRunRoutes adds the routes that act on the run as a whole.
func (l *live) addRunRoutes(routes *http.ServeMux) {}
