package studio

import (
	"context"
	"errors"
	"net/http"

	"github.com/btlua/btlua"
)

var errNoRestart = httpError{errors.New("this game does not offer a restart"), http.StatusForbidden}

// runView is the part of clockView that tells how the run as a whole stands.
type runView struct {
	CanRestart bool   `json:"canRestart,omitempty"`
	AllStopped bool   `json:"allStopped,omitempty"`
	Ended      string `json:"ended,omitempty"`
}

func (l *live) viewOfRun() runView {
	return runView{CanRestart: l.options.Restart != nil, AllStopped: l.clock.allStopped, Ended: l.clock.ended}
}

// addRunRoutes adds the routes that act on the run as a whole.
func (l *live) addRunRoutes(routes *http.ServeMux) {
	post(routes, "restart", func(ctx context.Context, _ struct{}) (any, error) {
		var view clockView
		err := l.between(ctx, func(*btlua.Host) error {
			err := l.restart()
			view = l.viewOfClock()
			return err
		})
		return view, err
	})
	get(routes, "ground", l.ground)
}

func (l *live) restart() error {
	if l.options.Restart == nil {
		return errNoRestart
	}
	prepared, game, followed, notices, actors, was := l.prepared, l.game, l.followed, l.notices, l.actors, l.clock
	h, err := l.options.Restart()
	if err == nil && (h == nil || h.Host != l.prepared) {
		err = errWrongHost
	}
	if err != nil { // the game may have got as far as making a host
		l.prepared, l.game, l.followed, l.notices, l.actors, l.clock = prepared, game, followed, notices, actors, was
		return err
	}
	l.clock = clock{paused: l.options.Paused, speed: l.clock.speed}
	noteWatcher(h.Host)
	l.attach(h)
	l.checkRun()
	return nil
}

// checkRun holds a run that has ended, and lets one go on whose agents have been started again.
func (l *live) checkRun() {
	if l.clock.allStopped && l.host.Running() > 0 {
		l.clock.paused, l.clock.allStopped, l.clock.wereStopped = l.clock.pausedBefore, false, false
	}
	if l.options.Ended != nil {
		if l.clock.ended = l.options.Ended(); l.clock.ended != "" {
			l.clock.pause()
		}
	}
}

// pauseIfStopped pauses once each time that the agents have all stopped.
func (l *live) pauseIfStopped() {
	stopped := l.host.Running() == 0 && backend.Spawned(l.host.Host) > 0
	if l.options.PauseWhenStopped && stopped && !l.clock.wereStopped {
		l.clock.allStopped, l.clock.pausedBefore = true, l.clock.paused
		l.clock.pause()
	}
	l.clock.wereStopped = stopped
}
