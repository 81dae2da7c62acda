package replay_test

import (
	"bytes"
	"compress/flate"
	"io"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/btlua/btlua"
	"github.com/btlua/btlua/internal/recording"
	"github.com/btlua/btlua/internal/wire"
)

// sealed packs a body, and gives it a header with the right checksum.
func sealed(level int, parts ...[]byte) []byte {
	var packed, file bytes.Buffer
	packer := must(flate.NewWriter(&packed, level))
	for _, part := range parts {
		must(packer.Write(part))
	}
	check(packer.Close(), wire.Recording.Write(&file, packed.Bytes()))
	return file.Bytes()
}

func bodyOf(file []byte) []byte {
	packed, _, err := wire.Recording.Read(bytes.NewReader(file))
	return must(io.ReadAll(flate.NewReader(bytes.NewReader(must(packed, err)))))
}

func TestDamageIsRefusedWithItsCause(t *testing.T) {
	file, _ := playYard(must(btlua.LoadDirs([]string{frozenMod})))
	changed := func(at int, to byte) []byte { return slices.Concat(file[:at], []byte{to}, file[at+1:]) }
	body := bodyOf(file)
	cases := map[string][]byte{
		"is empty":               nil,
		"is truncated":           file[:len(file)-1],
		"checksum is wrong":      changed(40, ^file[40]),
		"needs a newer btlua":    changed(8, byte(wire.Recording.Version+1)),
		"goes on past its last":  sealed(flate.NoCompression, body, []byte{0}),
		"recording is damaged: ": sealed(flate.NoCompression, body[:len(body)-1]),
		"not a btlua recording":  []byte("root = 1"),
	}
	if !testing.Short() {
		cases["unpacks to more than"] = sealed(flate.BestSpeed, slices.Repeat([][]byte{make([]byte, 1<<20)}, recording.MaxSize>>20+1)...)
	}
	for want, damaged := range cases {
		if _, err := btlua.ReadRecording(bytes.NewReader(damaged)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// FuzzReplay alters what lies under the checksum and the compression, and runs what is accepted.
func FuzzReplay(f *testing.F) {
	mods := must(btlua.LoadDirs([]string{frozenMod}))
	fresh, _ := playYard(mods)
	f.Add(bodyOf(fresh))
	f.Add(bodyOf(must(os.ReadFile("testdata/v1/yard.rec"))))
	f.Fuzz(func(_ *testing.T, body []byte) {
		rec, err := btlua.ReadRecording(bytes.NewReader(sealed(flate.NoCompression, body)))
		if err != nil {
			return
		}
		replay, err := mods.Replay(rec, btlua.Options{})
		for frames := 0; err == nil && frames < 100 && !replay.Done(); frames++ {
			replay.Step()
		}
	})
}
