package modfiles

import (
	"archive/zip"
	"bytes"
	"errors"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/unicode/norm"

	"github.com/btlua/btlua/host/diag"
	"github.com/btlua/btlua/internal/fault"
)

const (
	// MaxZipSize bounds a zip, and what all its entries unpack to, read or not.
	MaxZipSize = 256 << 20
	// maxZipIndex bounds the lists of entries of all zips, which archive/zip reads whole.
	maxZipIndex = 16 << 20
)

// IsZip tells whether a file's name is that of a zip.
func IsZip(name string) bool { return extension(name) == ".zip" }

// unzip returns the content of a zip in a folder as if it were a folder itself, named like
// the zip without its extension. Nothing is unpacked yet.
func (s *modSource) unzip(folder fs.FS, name, given, onDisk string, faults *fault.List) (candidate, bool) {
	archive, err := s.openZip(folder, name)
	content, ok := s.zipContent(archive, err, given, onDisk, faults)
	content.name = strings.TrimSuffix(name, path.Ext(name))
	return content, ok
}

// zipContent takes the results of opening a zip.
func (s *modSource) zipContent(archive *zip.Reader, err error, given, onDisk string, faults *fault.List) (candidate, bool) {
	if err == nil {
		err = s.checkEntries(archive)
	}
	if err != nil {
		if fault.Of(err).Code == "" {
			err = fault.New("unreadable-file", "the zip cannot be read: %v", readError(err))
		}
		faults.Errorf("", diag.Pos{File: given}, "%v", err)
		return candidate{}, false
	}
	return candidate{fsys: archive, given: given, zip: given, zipOnDisk: onDisk}, true
}

func (s *modSource) openZip(folder fs.FS, name string) (*zip.Reader, error) {
	file, err := folder.Open(name)
	if err != nil {
		return nil, err
	}
	s.open = append(s.open, file)
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	size := info.Size()
	content, seeks := file.(io.ReaderAt)
	if !seeks && size <= MaxZipSize {
		if err := s.count(size, true); err != nil {
			return nil, err
		}
		data := make([]byte, size)
		if _, err := io.ReadFull(file, data); err != nil {
			return nil, err
		}
		content = bytes.NewReader(data)
	}
	return s.readZip(content, size)
}

func (s *modSource) readZip(content io.ReaderAt, size int64) (*zip.Reader, error) {
	if size > MaxZipSize {
		return nil, fault.New("too-large", "the zip is larger than the limit of %d MiB", MaxZipSize>>20)
	}
	index := &indexReader{ReaderAt: content, left: &s.indexLeft}
	archive, err := zip.NewReader(index, size)
	index.left = nil
	if errors.Is(err, zip.ErrInsecurePath) { // checkEntries names the entry
		err = nil
	}
	return archive, err
}

// indexReader fails once it has read too much, until left is set to nil.
type indexReader struct {
	io.ReaderAt
	left *int
}

func (r *indexReader) ReadAt(p []byte, offset int64) (int, error) {
	if r.left != nil {
		if *r.left -= len(p); *r.left < 0 {
			return 0, fault.New("too-large", "the zips list more than %d MiB of entries, which is the limit", maxZipIndex>>20)
		}
	}
	return r.ReaderAt.ReadAt(p, offset)
}

// checkEntries refuses a zip that no folder could equal. It gives the entries the names
// that they would have in one, and drops those that an operating system has added.
func (s *modSource) checkEntries(archive *zip.Reader) error {
	const encrypted = 1 // a bit of an entry's flags
	var kept []*zip.File
	var unpacked uint64
	isFolder := map[string]bool{}
	for _, f := range archive.File {
		name := entryName(f.Name)
		folder := strings.HasSuffix(name, "/") || f.Mode().IsDir()
		if strings.HasPrefix(name, "/") || strings.Index(name, ":") == 1 || slices.Contains(strings.Split(name, "/"), "..") {
			return fault.New("misplaced-file", "the entry %.200q leads outside the zip", name)
		}
		if unpacked += min(f.UncompressedSize64, MaxZipSize+1); unpacked > MaxZipSize {
			return fault.New("too-large", "with %.200q, the zip unpacks to more than %d MiB, which is the limit", name, MaxZipSize>>20)
		}
		name = path.Clean(name)
		switch {
		case slices.ContainsFunc(strings.Split(name, "/"), Stray):
			continue
		case f.Flags&encrypted != 0:
			return fault.New("unreadable-file", "the entry %.200q is encrypted; make the zip without a password", name)
		case f.Mode()&fs.ModeSymlink != 0:
			return fault.New("unreadable-file", "the entry %.200q is a symbolic link, which could lead outside the zip; put the file itself in", name)
		case strings.Count(name, "/") > maxFolders+maxWrappers:
			return fault.New("limit", "the entry %.200q is in folders nested more than %d deep, which is the limit", name, maxFolders)
		}
		if err := s.addEntry(isFolder, name, folder); err != nil {
			return err
		}
		if f.Name = name; folder {
			f.Name += "/"
		}
		kept = append(kept, f)
	}
	// A folder may be listed twice, but not in an fs.FS.
	slices.SortFunc(kept, func(a, b *zip.File) int { return strings.Compare(a.Name, b.Name) })
	archive.File = slices.CompactFunc(kept, func(a, b *zip.File) bool { return a.Name == b.Name })
	return nil
}

// addEntry notes an entry and the folders around it, which a zip need not list.
func (s *modSource) addEntry(isFolder map[string]bool, name string, folder bool) error {
	for ; name != "."; name, folder = path.Dir(name), true {
		if wasFolder, seen := isFolder[name]; seen && wasFolder && folder {
			break
		} else if seen {
			return fault.New("duplicate", "the zip has the entry %.200q twice", name)
		}
		isFolder[name] = folder
		if s.zipEntries++; s.zipEntries > maxAllEntries {
			return fault.New("too-large", "the zips have more than %d entries, which is the limit", maxAllEntries)
		}
	}
	return nil
}

// entryName undoes what systems do to a name: Windows writes backslashes and the format's
// old code page, and macOS parts accents from their letters.
func entryName(name string) string {
	if !utf8.ValidString(name) {
		name, _ = charmap.CodePage437.NewDecoder().String(name) // every byte has a character
	}
	return norm.NFC.String(strings.ReplaceAll(name, `\`, "/"))
}
