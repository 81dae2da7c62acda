package studio_test

import (
	"log"
	"net/http"
	"os"
	"time"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/tools/studio"
)

func Example() {
	mods, err := btlua.LoadDirs(os.Args[1:])
	if err != nil {
		log.Fatal(err)
	}
	s := studio.New(studio.Options{Title: "My game"})
	h, err := mods.NewHost(s.HostOptions(btlua.Options{Hz: 30}))
	if err != nil {
		log.Fatal(err)
	}
	http.Handle("/studio/", http.StripPrefix("/studio", s))
	go func() { log.Print(http.ListenAndServe("127.0.0.1:7070", nil)) }()

	last := time.Now()
	for now := range time.Tick(10 * time.Millisecond) {
		for range s.Frames(h, now.Sub(last)) {
			h.Step() // and whatever else should stand still in a pause
		}
		last = now
	}
}
