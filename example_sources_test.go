package btlua_test

import (
	"fmt"
	"log"
	"testing/fstest"

	"github.com/btlua/btlua"
)

func ExampleLoadSources() {
	base := fstest.MapFS{"trees/guard.toml": {Data: []byte(`root = { type = "Wait" }`)}}
	upload := []byte("half a zip")

	mods, err := btlua.LoadSources([]btlua.Source{
		{Name: "base", FS: base},
		{Name: "wolves", Zip: upload, Optional: true, Limits: btlua.Limits{Instructions: 100_000, LoadInstructions: 1_000_000}},
	})
	if err != nil {
		log.Fatal(err)
	}
	for _, left := range mods.LeftOut() {
		fmt.Println(left.Faults)
	}

	h, err := mods.NewHost(btlua.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for _, mod := range h.Stats().Mods {
		if mod.Errors > 1000 {
			err = h.SwitchScripts(mod.Name, false)
		}
		fmt.Println(mod.Name, mod.Errors, mod.Work, err)
	}
	// Output:
	// wolves: error: the zip cannot be read: it is damaged, cut short, or not a zip
	// base 0 0 <nil>
}
